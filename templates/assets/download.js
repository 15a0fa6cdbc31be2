// Offers a table that comes in weekly parts as one file. A page opened from file:// may not fetch them.
"use strict";

(() => {
  if (location.protocol === "file:") return;

  async function rowsOf(address) {
    const response = await fetch(address);
    if (!response.ok) throw new Error(response.statusText);
    const content = await response.blob();
    const [first, second] = new Uint8Array(await content.slice(0, 2).arrayBuffer());
    const isGzipped = first === 0x1f && second === 0x8b; // some servers have the browser unpack it
    return new Response(isGzipped ? content.stream().pipeThrough(new DecompressionStream("gzip")) : content).text();
  }

  for (const list of document.querySelectorAll("[data-parts]")) {
    const addresses = [...list.querySelectorAll("a")].map((link) => link.href).reverse();
    const button = sitegen.element("button", { type: "button" }, "All weeks as one CSV");
    button.addEventListener("click", async () => {
      button.disabled = true;
      try {
        const [first, ...later] = await Promise.all(addresses.map(rowsOf));
        const table = new Blob([first, ...later.map((text) => text.slice(text.indexOf("\n") + 1))], { type: "text/csv" });
        sitegen.element("a", { href: URL.createObjectURL(table), download: list.dataset.parts }).click();
      } catch {
        button.textContent = "A week could not be loaded. Try again";
      }
      button.disabled = false;
    });
    list.before(button);
  }
})();

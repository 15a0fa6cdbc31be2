// What a reader can do with a table: sort it, scroll it sideways past its pinned column, and save it as it stands.
"use strict";

(() => {
  const { element } = sitegen;
  const NUMBER = /^[+−-]?\d[\d,]*(\.\d+)?$/;
  const isText = (cell) => cell.matches(".text, .method, .prose");
  const textOf = (cell) => cell.textContent.trim().replace(/\s+/g, " ");

  /** The rows that have a value in a column, best first. The page gives that order for numbers, before rounding. */
  function inOrder(rows, heading) {
    if ("order" in heading.dataset) return JSON.parse(heading.dataset.order).map((at) => rows[at]);
    const text = (row) => textOf(row.cells[heading.cellIndex]);
    return rows.filter((row) => text(row) !== "–").sort((one, other) => text(one).localeCompare(text(other), "en", { numeric: true }));
  }

  /** A heading sorts best first, then worst first, and then gives back the order that the table came in. */
  sitegen.makeSortable = (table) => {
    const headings = [...table.tHead.rows[0].cells];
    const groups = [...table.tBodies].map((body) => [body, [...body.rows]]);
    const rows = groups.flatMap(([, own]) => own);
    rows.forEach((row, at) => (row.dataset.at = at));
    for (const heading of headings.filter((one) => !one.querySelector(".sort"))) {
      const directions = "order" in heading.dataset && !("lowFirst" in heading.dataset) ? ["descending", "ascending"] : ["ascending", "descending"];
      heading.replaceChildren(element("button", { type: "button", className: "sort", ariaLabel: `Sort by ${textOf(heading)}` }, ...heading.childNodes));
      heading.onclick = () => {
        const step = directions.indexOf(heading.ariaSort) + 1;
        for (const other of headings) other.ariaSort = (other === heading && directions[step]) || null;
        if (!heading.ariaSort) return table.append(...groups.map(([body, own]) => (body.append(...own), body)));
        const sorted = step ? inOrder(rows, heading).reverse() : inOrder(rows, heading);
        groups[0][0].append(...new Set([...sorted, ...rows]));
        for (const [body] of groups.slice(1)) body.remove();
      };
    }
  };

  /** The pinned column is widened over a column that it half hides, or 63.7 would read as 3.7. */
  function coverCutColumn(scroller) {
    const pinned = scroller.querySelector("thead .pinned");
    if (!pinned) return;
    const edge = pinned.getBoundingClientRect().right;
    const cut = [...pinned.parentNode.cells]
      .slice(pinned.cellIndex + 1)
      .map((cell) => cell.getBoundingClientRect())
      .find(({ left, right }) => left < edge - 7 && right > edge);
    const room = scroller.getBoundingClientRect().right - edge;
    scroller.style.setProperty("--cover", `${cut && cut.width < room ? Math.ceil(cut.right - edge) : 0}px`);
  }

  /** Text as a cell of CSV. What a spreadsheet would run stays text. */
  function quoted(text) {
    const inert = /^ *[=+\-@\t\r]/.test(text) ? `'${text}` : text;
    return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  }

  const saveLines = (name, rows) => sitegen.save(name, rows.map((row) => `${row.join(",")}\n`).join(""));

  /** `rows` holds numbers, text, or null for an empty cell. */
  sitegen.saveCsv = (name, rows) =>
    saveLines(name, rows.map((row) => row.map((cell) => (typeof cell === "string" ? quoted(cell) : (cell ?? "")))));

  /** The release, the category and the page, and then the given words. */
  sitegen.fileName = (words) => {
    const page = location.pathname.split("/").slice(-sitegen.root.split("/").length);
    const { release } = document.querySelector("[data-release]")?.dataset ?? {};
    const places = new Set([release, document.documentElement.dataset.category, ...page.map((part) => part.replace(/\.html$/, ""))]);
    places.delete("index");
    const subject = words.split(/\.(?:\s|$)/)[0].normalize("NFKD").match(/[A-Za-z0-9_]+/g) ?? [];
    return [...places, ...subject.slice(0, 14)].filter(Boolean).join("-");
  };

  function nameOf(figure) {
    const caption = figure.querySelector("figcaption").firstChild.textContent.toLowerCase();
    return sitegen.fileName(`${figure.closest("#viewer") ? document.querySelector("h1").textContent.replaceAll(".", " ") : ""} ${caption}`);
  }

  /** A subscript of letters keeps its mark: GDT_TS, but Q3. */
  function headingOf(cell) {
    const copy = cell.cloneNode(true);
    for (const subscript of copy.querySelectorAll("sub")) if (/^\D/.test(subscript.textContent)) subscript.before("_");
    return textOf(copy);
  }

  /** With the digits that are shown. An interval becomes two columns, and marks go. A table in pages gives `rowsToSave`. */
  function saveAsCsv(figure) {
    const headings = [...figure.querySelector("thead tr").cells];
    const rows = [...(sitegen.rowsToSave?.() ?? figure.querySelectorAll("tbody tr"))].map((row) => [...row.cells]);
    const isInterval = (column) => headings[column].dataset.column?.endsWith("_interval");
    const figures = (text) => (NUMBER.test(text) ? text.replace("−", "-").replace(/[+,]/g, "") : quoted(text));
    const spelled = (cell) => {
      const text = textOf(cell).replace(/^–$|†$/, "");
      if (cell.colSpan > 1) return [quoted(text), ...Array(cell.colSpan - 1).fill("")];
      if (isInterval(cell.cellIndex)) return text ? text.split(" to ").map(figures) : ["", ""];
      return isText(cell) ? quoted(text) : figures(text);
    };
    const names = headings.map(headingOf).flatMap((name, column) => (isInterval(column) ? [`${name} from`, `${name} to`] : name));
    saveLines(`${nameOf(figure)}.csv`, [names.map(quoted), ...rows.map((cells) => cells.flatMap(spelled))]);
  }

  /** The link holds the LaTeX of the table as it came, in which each row is a line that starts with two spaces. */
  function saveAsLatex(figure, latex) {
    const rows = [...figure.querySelectorAll("tbody tr")];
    const lines = latex.match(/^ {2}.*$/gm);
    const sorted = latex.replace(/^\\addlinespace\n/gm, "").replace(/^ {2}.*$/gm, () => lines[rows.shift().dataset.at ?? 0]);
    sitegen.save(`${nameOf(figure)}.tex`, figure.querySelector("[aria-sort]") ? sorted : latex);
  }

  function onClick(link, save) {
    link?.addEventListener("click", (event) => {
      event.preventDefault();
      save(link);
    });
  }

  for (const figure of document.querySelectorAll("figure.table")) {
    const table = figure.querySelector("table");
    if (figure.matches(".sortable")) sitegen.makeSortable(table);
    // Without a script, the link CSV leads to the file that the table was drawn from.
    const csv = figure.querySelector("a[data-excerpt]");
    csv?.parentNode.append(" ", element("a", { href: csv.href, download: "", title: csv.dataset.excerpt }, "Full data"));
    onClick(csv, () => saveAsCsv(figure));
    onClick(figure.querySelector("a[data-latex]"), (link) => saveAsLatex(figure, link.dataset.latex));
    table.parentNode.addEventListener("scroll", () => coverCutColumn(table.parentNode), { passive: true });
  }
})();

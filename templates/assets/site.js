// What every page needs: figures, drawn once one comes into view, and word of the site's other releases.
"use strict";

const sitegen = {
  root: document.documentElement.dataset.root,

  /** Text goes in as text nodes, never as HTML. */
  element(tag, properties = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  },

  script(path) {
    return new Promise((onload, onerror) => {
      document.head.append(sitegen.element("script", { src: sitegen.root + path, onload, onerror }));
    });
  },

  swatch: (colour) => sitegen.element("span", { className: "swatch", style: `background:${colour}` }),

  shape(tag, attributes, ...children) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.append(...children);
    return made;
  },

  save(name, text) {
    sitegen.element("a", { href: URL.createObjectURL(new Blob([text], { type: "application/octet-stream" })), download: name }).click();
  },

  /** To the viewer, in this page's category. */
  chainLink(chain, { method, opponent } = {}) {
    const given = Object.entries({ category: document.documentElement.dataset.category, method, opponent });
    return `${sitegen.root}chain.html#${encodeURIComponent(chain)}?${new URLSearchParams(given.filter(([, name]) => name))}`;
  },

  /** Show a category's menu, and take the category along to the pages that all categories share. */
  enterCategory(name) {
    const menus = [...document.querySelectorAll("[data-menu]")];
    if (!menus.some((menu) => menu.dataset.menu === name)) return;
    document.documentElement.dataset.category = name;
    for (const menu of menus) menu.hidden = menu.dataset.menu !== name;
    const pills = document.querySelectorAll(".categories a");
    for (const pill of pills) pill.ariaCurrent = pill.dataset.name === name ? "true" : null;
    for (const current of document.querySelectorAll(".masthead [aria-current]")) {
      const menu = current.parentNode; // on a phone it scrolls sideways
      menu.scrollLeft = current.offsetLeft - (menu.clientWidth - current.offsetWidth) / 2;
    }
    const shared = ["about", "evaluation", "download", "cite"].map((page) => new URL(`${sitegen.root}${page}.html`, location).pathname);
    for (const link of pills.length ? document.querySelectorAll("a[href]:not([href^='#'])") : []) {
      if (link.host === location.host && shared.includes(link.pathname)) link.search = `?category=${name}`;
    }
  },
};

sitegen.enterCategory(new URLSearchParams(location.search).get("category") ?? document.documentElement.dataset.category);

// On several pages the address says what is shown, so the skip link must not change it.
document.querySelector(".skip").onclick = (event) => {
  event.preventDefault();
  document.querySelector("main").focus();
};

(() => {
  const { element } = sitegen;
  const specifications = new Map();
  const light = document.body.appendChild(element("div", { className: "light", hidden: true }));
  const decoded = (label) => new DOMParser().parseFromString(label, "text/html").body.textContent;
  let loading;

  function coloured(specification, source) {
    const style = getComputedStyle(source);
    const resolve = (key, value) =>
      key.endsWith("color") && /^var\(/.test(value) ? style.getPropertyValue(value.slice(4, -1)).trim() : value;
    return JSON.parse(JSON.stringify(specification), resolve);
  }

  function draw(figure, source = document.documentElement) {
    const canvas = figure.querySelector(".canvas");
    if (!canvas.clientWidth) return;
    const { data, layout } = coloured(specifications.get(figure), source);
    const options = { displayModeBar: false, showSendToCloud: false };
    Plotly.react(canvas, data, { ...layout, showlegend: false, width: canvas.clientWidth }, options);
    if (!figure.dataset.drawn) addControls(figure, canvas);
    figure.dataset.drawn = "true";
  }

  function addControls(figure, canvas) {
    const chainOf = (event) => event.points[0].customdata;
    const linkOf = (event) => sitegen.chainLink(chainOf(event), event.points[0].data.meta);
    const point = (cursor) => canvas.querySelector(".nsewdrag").style.setProperty("cursor", cursor);
    canvas.on("plotly_click", (event) => chainOf(event) && location.assign(linkOf(event)));
    canvas.on("plotly_hover", (event) => chainOf(event) && point("pointer"));
    canvas.on("plotly_unhover", () => point(""));
    if (specifications.get(figure).data.some((trace) => trace.customdata)) addKeys(canvas);
    figure.querySelector(".files").append(element("button", { type: "button", onclick: () => save(figure) }, "SVG"));

    // plotly's own legend cannot be reached by keyboard, and on a phone it squeezes the plot.
    const { data, layout } = specifications.get(figure);
    if (layout.showlegend === false) return;
    const entries = data.filter((trace) => trace.showlegend !== false).map((trace) => {
      const button = element("button", { type: "button", ariaPressed: "true" });
      button.append(sitegen.swatch(trace.marker.color), decoded(trace.name));
      button.firstChild.dataset.symbol = trace.marker.symbol;
      button.onclick = () => {
        const visible = trace.visible === false;
        for (const other of data) if (other.name === trace.name) other.visible = visible;
        button.ariaPressed = String(visible);
        draw(figure);
      };
      return button;
    });
    canvas.after(element("div", { className: "legend" }, ...entries));
  }

  /** The arrow keys go through the chains from left to right, and Enter opens one. */
  function addKeys(canvas) {
    const status = element("p", { className: "aside point", role: "status" });
    let at = -1;
    canvas.after(status);
    canvas.tabIndex = 0;
    canvas.ariaLabel = "Figure. The arrow keys move from point to point, and Enter opens one in the viewer.";
    canvas.onkeydown = (event) => {
      const curveNumber = canvas.data.findIndex((trace) => trace.customdata && trace.visible !== false);
      const { x, y, customdata, meta } = canvas.data[curveNumber] ?? {};
      const step = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, Enter: 0 }[event.key];
      if (step === undefined || !x?.length) return;
      event.preventDefault();
      at = Math.max(0, Math.min(at + step, x.length - 1));
      const pointNumber = [...x.keys()].sort((one, other) => x[one] - x[other])[at];
      if (!step) return location.assign(sitegen.chainLink(customdata[pointNumber], meta));
      Plotly.Fx.hover(canvas, [{ curveNumber, pointNumber }]);
      status.textContent = `${customdata[pointNumber]}: ${x[pointNumber]} across, ${y[pointNumber]} up`;
    };
  }

  function giveUp(figure) {
    const canvas = figure.querySelector(".canvas");
    canvas.style.height = "";
    canvas.replaceChildren(element("p", { className: "needs" }, "The figure could not be drawn. Its CSV has the numbers."));
  }

  function save(figure) {
    const saved = coloured(specifications.get(figure), light);
    const size = { width: saved.layout.showlegend === false ? 720 : 980, height: saved.layout.height };
    return Plotly.downloadImage(saved, { format: "svg", filename: figure.dataset.name, ...size });
  }

  function drawAll(source) {
    if (window.Plotly) for (const figure of specifications.keys()) draw(figure, source);
  }

  function load() {
    loading ??= sitegen.script("assets/plotly.min.js").then(async () => {
      const distance = (figure) => Math.abs(figure.getBoundingClientRect().top);
      for (const figure of [...specifications.keys()].sort((a, b) => distance(a) - distance(b))) {
        try {
          draw(figure);
        } catch {
          giveUp(figure);
        }
        await new Promise((next) => setTimeout(next));
      }
    }, () => [...specifications.keys()].forEach(giveUp));
  }

  /** Change a figure's data or layout, and draw it again. */
  sitegen.amend = (figure, change) => {
    change(specifications.get(figure));
    if (window.Plotly) draw(figure);
  };

  const watcher = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && load(), { rootMargin: "400px" });
  for (const figure of document.querySelectorAll("figure.plot")) {
    specifications.set(figure, JSON.parse(figure.querySelector("script").textContent));
    watcher.observe(figure);
  }
  let width = innerWidth;
  addEventListener("resize", () => width !== (width = innerWidth) && drawAll());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => drawAll());
  matchMedia("print").addEventListener("change", (print) => drawAll(print.matches ? light : undefined));
})();

// A release never changes, so what came after it is told by a script of the site around it. A release that was
// copied alone has none, and then shows no link that would lead nowhere.
(() => {
  const { element, root } = sitegen;
  const edition = document.querySelector("[data-release]");
  if (!edition) return;
  window.sitegenReleases = (releases) => {
    const own = releases.find((release) => release.name === edition.dataset.release);
    if (!own) return;
    const link = (release, text) => element("a", { href: `${root}../${release.name}/index.html` }, text);
    const before = releases.find((release) => release.date < own.date);
    if (before) edition.append(link(before, "Previous release"));
    const week = document.querySelector("[data-week]");
    const then = week && releases.find((release) => release.date < week.dataset.week);
    if (then) week.append(link(then, `The release before this week, ${then.date}`));
    if (releases[0].date > own.date) edition.append(link(releases[0], "Newest release"));
    edition.append(element("a", { href: `${root}../index.html` }, "All releases"));
    if (own.doi) {
      const cite = `${root}../cite/${own.name}/index.html`;
      edition.append(element("a", { href: cite }, `DOI ${own.doi}`));
      const words = [`This release has since been given the DOI ${own.doi}. `, element("a", { href: cite }, "Cite it with its DOI"), "."];
      document.querySelector("#citation")?.before(element("p", { className: "notice" }, ...words));
    }
    const corrections = releases.filter((release) => release.date === own.date && release.revision > own.revision);
    const lines = corrections.reverse().map((release) =>
      element("p", {}, "This release was corrected by ", link(release, release.name), `: ${release.ownReason ?? release.reason}`),
    );
    if (lines.length) document.querySelector("main").prepend(element("div", { className: "notice warning correction" }, ...lines));
  };
  sitegen.script("../releases.js").catch(() => {});
})();

sitegen.tables = document.querySelector("figure.table") && sitegen.script("assets/tables.js");

// The chain viewer: one page for every chain and category. The address says all that it shows, as in
// chain.html#ID?category=NAME&method=NAME&opponent=NAME&show=NAME&hide=NAME&residue=12
//
// A category draws with `sitegen.views.NAME = (section, config) => (chain) => { ... }`. Each named control of its
// section stands in the address under that name, and the view is called again when one changes. Selects named `method`
// and `opponent` are filled here. What is no control goes through `sitegen.option` and `sitegen.remember`.
//
// A chain has an id, a sequence, the methods to show, the controls' `choices`, `isNew` unless only a control changed,
// and `track(name)` and `text(name)` for what the report's `view_tracks` gave.
"use strict";

(() => {
  const { config, element, option, remember } = sitegen;
  const NAMED = ["method", "opponent"];
  const BLIND = 2; // in the array `predicted`
  const viewer = document.getElementById("viewer");
  const message = document.getElementById("message");
  const chooser = viewer.querySelector("#chooser");
  const categories = config.categories.map((category) => {
    const section = document.getElementById(`category-${category.name}`);
    return { ...category, section, draw: sitegen.views[category.view]?.(section, category) };
  });
  let block, row, category;

  function track(name) {
    const lengths = block.arrays[`${name}/lengths`];
    const start = lengths?.subarray(0, row).reduce((sum, length) => sum + length, 0);
    return lengths?.[row] ? block.arrays[name].subarray(start, start + lengths[row]) : null;
  }

  const text = (name) => track(name) && new TextDecoder().decode(track(name));

  /** A track that ends in a method's number is stored under that method's name. */
  const withMethodName = (name) =>
    name.replace(/^(\D+)(\d+)$/, (whole, kind, number) =>
      number < config.methodNames.length ? `${kind}/${config.methodNames[Number(number)]}` : whole,
    );

  /** A category's methods, with what they have for this chain. */
  function methodsOf({ name, methods, measures }) {
    const cell = (array, method, line) => block.arrays[`${name}/${array}/${method.name}`]?.[line * block.facts.columns.chain.length + row];
    return methods.map((method) => ({
      ...method,
      predicted: Boolean(cell("predicted", method, 0)),
      blind: cell("predicted", method, 0) === BLIND,
      scores: measures.map((_, measure) => cell("scores", method, measure) ?? sitegen.UNDEFINED),
    }));
  }

  const isNamed = ({ name }) => NAMED.some((key) => option(key) === name);
  const isListed = (key, { name }) => sitegen.options().getAll(key).includes(name);
  const isShown = (method) => isNamed(method) || (method.ranked ? !isListed("hide", method) : isListed("show", method));

  function showFacts() {
    const { chain, ...columns } = block.facts.columns;
    const values = Object.entries(columns).filter(([, cells]) => cells[row]).map(([name, { [row]: cell }]) => [
      config.headings[name] ?? name,
      name === "week" ? element("a", { href: `${category.folder}weeks/${cell}.html` }, cell) : sitegen.fact(name, cell),
    ]);
    const entry = block.facts.entries[row];
    if (entry) values.unshift(["PDB entry", element("a", { href: `https://www.rcsb.org/structure/${entry}` }, entry)]);
    const items = values.map(([term, value]) => element("div", {}, element("dt", {}, term), element("dd", {}, value)));
    viewer.querySelector(".facts").replaceChildren(...items);
  }

  /** The other categories that have this chain. The methods and the residue go along. */
  function showOtherCategories(id) {
    const others = categories.filter((other) => other !== category && methodsOf(other).some(({ predicted }) => predicted));
    const kept = [...sitegen.options()].filter(([key]) => ["show", "hide", "residue"].includes(key));
    const links = others.map((other) => {
      const named = NAMED.map((key) => [key, option(key)]).filter(([, name]) => other.methods.some((one) => one.name === name));
      const options = new URLSearchParams([["category", other.name], ...named, ...kept]);
      return element("a", { href: `#${encodeURIComponent(id)}?${options}` }, other.title);
    });
    viewer.querySelector(".elsewhere").replaceChildren(...(links.length ? [element("span", {}, "Also predicted in"), ...links] : []));
  }

  function showScores(methods) {
    const { section, measures } = category;
    const used = [...measures.keys()].filter(
      (column) => !column || methods.some((method) => sitegen.score(method.scores[column]) !== null),
    );
    const headings = used.map((column) => {
      const { label, meaning, sign } = measures[column];
      const heading = element("th", { scope: "col", innerHTML: label, title: meaning });
      if (sign < 0) heading.dataset.lowFirst = "";
      const value = (at) => sitegen.score(methods[at].scores[column]);
      const filled = [...methods.keys()].filter((at) => value(at) !== null);
      heading.dataset.order = JSON.stringify(filled.sort((a, b) => sign * (value(b) - value(a))));
      return heading;
    });
    const hasBlind = methods.some(({ blind }) => blind);
    const rows = methods.map((method) => {
      const link = element("a", { href: method.page }, sitegen.swatch(method.colour), method.label);
      const blind = hasBlind ? [element("td", { className: "text" }, method.blind ? "yes" : "–")] : [];
      const spell = (column) => sitegen.spelled(method.scores[column], measures[column].decimals);
      const cells = method.predicted
        ? used.map((column) => element("td", {}, spell(column)))
        : [element("td", { colSpan: used.length, className: "text aside" }, "not predicted")];
      const name = element("th", { scope: "row", className: "method" }, link);
      return element("tr", { className: isNamed(method) ? "chosen" : "" }, name, ...blind, ...cells);
    });
    const corner = element("th", { scope: "col", className: "method pinned" }, "Method");
    const blind = hasBlind ? [element("th", { scope: "col", className: "text", title: config.blind }, "Blind")] : [];
    section.querySelector(".scores thead").replaceChildren(element("tr", {}, corner, ...blind, ...headings));
    section.querySelector(".scores tbody").replaceChildren(...rows);
    sitegen.tables.then(() => sitegen.makeSortable(section.querySelector(".scores table")));
  }

  function showChooser() {
    chooser.querySelectorAll("input").forEach((box) => {
      const method = category.methods.find(({ name }) => name === box.value);
      box.checked = isShown(method);
    });
  }

  /** Sets the section's controls from the address. Unless it names them, the best methods on this chain are chosen. */
  function setControls(methods) {
    const score = (method) => category.measures[0].sign * (sitegen.score(method.scores[0]) ?? NaN);
    const bestFirst = methods.toSorted((one, other) => isNaN(score(one)) - isNaN(score(other)) || score(other) - score(one));
    const named = (key) => methods.find(({ name }) => name === option(key));
    const method = named("method") ?? bestFirst.find((one) => one !== named("opponent")) ?? bestFirst[0];
    const opponent = option("opponent") === "" ? undefined : (named("opponent") ?? bestFirst.find((one) => one !== method));
    const choices = { method, opponent };
    for (const control of category.section.querySelectorAll("select[name], input[name]")) {
      const { name } = control;
      if (NAMED.includes(name)) {
        control.replaceChildren(...methods.map((one) => new Option(one.label, one.name)));
        if (name === "opponent") control.add(new Option("No method", ""));
        control.value = choices[name]?.name ?? "";
      } else if (control.type === "checkbox") {
        choices[name] = control.checked = option(name) ? option(name) === "yes" : control.defaultChecked;
      } else if (control.options) {
        const options = [...control.options];
        const wanted = options.find(({ value }) => value === option(name)) ?? options.find((one) => one.defaultSelected);
        control.selectedIndex = wanted?.index ?? 0;
        choices[name] = control.value;
      } else {
        choices[name] = control.value = option(name) ?? control.defaultValue;
      }
    }
    return choices;
  }

  function showCategory(isNew) {
    const id = block.facts.columns.chain[row];
    const listed = methodsOf(category).filter(isShown).sort((one, other) => isNamed(other) - isNamed(one));
    const methods = listed.filter(({ predicted }) => predicted);
    const absent = listed.filter((method) => isNamed(method) && !method.predicted).map(({ label }) => label);
    message.textContent = absent.length ? `${absent.join(" and ")} did not predict this ${category.target}.` : "";
    showChooser();
    showOtherCategories(id);
    showScores(listed);
    category.draw?.({
      id,
      isNew,
      methods,
      choices: setControls(methods),
      sequence: text("sequence"),
      track: (array) => track(`${category.name}/${withMethodName(array)}`),
      text: (array) => text(`${category.name}/${withMethodName(array)}`),
    });
  }

  async function open() {
    const id = sitegen.address().join("/");
    const loaded = await sitegen.blockOf(id).catch(() => undefined);
    if (id !== sitegen.address().join("/")) return;
    block = loaded;
    row = block?.facts.columns.chain.indexOf(id) ?? -1;
    const predicting = (row < 0 ? [] : categories).filter((one) => methodsOf(one).some(({ predicted }) => predicted));
    category = categories.find(({ name }) => name === option("category")) ?? predicting[0] ?? categories[0];
    sitegen.enterCategory(category.name);
    viewer.hidden = row < 0;
    const noun = category.target[0].toUpperCase() + category.target.slice(1);
    document.querySelector("h1").textContent = `${noun} ${row < 0 ? "viewer" : id}`;
    document.title = document.title.replace(/^.*? · /, () => `${document.querySelector("h1").textContent} · `);
    if (row < 0) {
      const cause = block === undefined ? sitegen.unavailable : id ? `This release has no ${category.target} “${id}”.` : "";
      const href = `${category.folder}chains.html#${new URLSearchParams({ search: id })}`;
      return message.replaceChildren(cause, " ", element("a", { href }, `Choose a ${category.target} from the list`), ".");
    }
    for (const one of categories) one.section.hidden = one !== category;
    category.section.querySelector(".scores").before(chooser);
    chooser.lastElementChild.replaceChildren(...category.methods.map(({ name, label, colour }) =>
      element("label", { className: "check" }, element("input", { type: "checkbox", value: name }), sitegen.swatch(colour), label),
    ));
    showFacts();
    showCategory(true);
  }

  /** A box of the chooser changed. A method that the address names is always shown, so hiding it takes the name away. */
  function showOrHide({ value: name, checked }) {
    const { ranked } = category.methods.find((method) => method.name === name);
    const key = ranked ? "hide" : "show";
    const others = sitegen.options().getAll(key).filter((other) => other !== name);
    remember({ [key]: checked === ranked ? others : [...others, name] });
    for (const named of NAMED) if (option(named) === name) remember({ [named]: null });
  }

  viewer.onchange = ({ target }) => {
    if (chooser.contains(target)) showOrHide(target);
    else if (target.type === "checkbox") remember({ [target.name]: target.checked ? "yes" : "no" });
    else remember({ [target.name]: target.value });
    showCategory(false);
  };
  viewer.onsubmit = (event) => event.preventDefault();
  addEventListener("hashchange", open);
  open();
})();

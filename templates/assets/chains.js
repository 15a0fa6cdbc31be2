// The chain list: search, filters, sorting and export. Only one page of rows is ever in the document.
"use strict";

(async () => {
  const { config, element } = sitegen;
  const form = document.getElementById("filters");
  const paging = document.getElementById("paging");
  const status = paging.querySelector("[role=status]");
  const button = (name) => paging.querySelector(`[name=${name}]`);
  const table = document.querySelector("table");
  const headings = [...table.tHead.rows[0].cells];
  const body = table.tBodies[0] ?? table.createTBody();
  const CHOICES = ["novel", "experiment", "week"];
  const NUMERIC = config.numeric;
  const chosenMeasure = () => config.measures.find(({ name }) => name === form.elements.measure.value);
  paging.hidden = false;
  const loading = Promise.all([sitegen.list(), sitegen.data(config.flags), sitegen.scores(config.measures[0].data)]);
  loading.catch(() => (status.textContent = sitegen.unavailable));

  // Each column of facts is a code for each chain; codes sort as the values do, and -1 is empty.
  const [{ facts: texts, arrays: codes }, { arrays: flags }] = await loading;
  const ownRows = [...codes.chain.keys()].filter((row) => flags.about[row]).sort((a, b) => flags.scored[b] - flags.scored[a]);
  const total = ownRows.length;
  table.closest("figure").classList.toggle("long", total > 25);
  const fact = (name, row) => texts[name][codes[name][row]] ?? "";
  const searchable = Object.keys(texts).filter((name) => !NUMERIC.includes(name) && name !== "novel");
  const columns = [...config.listed, ...config.methods.map(({ name }) => `method:${name}`)];
  const lowered = {};
  let sorting = { column: -1, descending: false }; // no column: the scored chains come first
  let selected = [];
  let first = 0;
  let scores;

  const sortedMethod = () => config.methods[sorting.column - config.listed.length];

  function tests() {
    const { search, shortest, longest, set, seen } = form.elements;
    const among = (name, wanted) => (row) => wanted[codes[name][row]];
    const found = CHOICES.filter((name) => form.elements[name].value).map((name) =>
      among(name, texts[name].map((text) => text === form.elements[name].value)),
    );
    if (set?.value) found.push((row) => flags[`set/${set.value}`][row]);
    if (seen?.value) found.push((row) => Boolean(flags.seen[row]) === (seen.value === "yes"));
    if (total && (shortest.value || longest.value)) {
      const fits = (count) => +count >= +shortest.value && +count <= +(longest.value || Infinity);
      found.push(among("residues", texts.residues.map(fits)));
    }
    for (const word of search.value.toLowerCase().split(/\s+/).filter(Boolean)) {
      const anywhere = searchable.map((name) => {
        lowered[name] ??= texts[name].map((text) => text.toLowerCase());
        return among(name, lowered[name].map((text) => text.includes(word)));
      });
      found.push((row) => anywhere.some((test) => test(row)));
    }
    return found;
  }

  async function select(page = 1) {
    const measure = chosenMeasure();
    const { arrays } = await sitegen.scores(measure.data);
    if (measure !== chosenMeasure()) return;
    scores = arrays;
    const wanted = tests();
    const name = config.listed[sorting.column];
    const keys = name ? codes[name] : scores[sortedMethod()?.number];
    const sign = sorting.descending ? -1 : 1;
    const rows = ownRows.filter((row) => wanted.every((test) => test(row)));
    const isFilled = (row) => keys && (name ? keys[row] >= 0 : sitegen.score(keys[row]) !== null);
    const filled = rows.filter(isFilled).sort((a, b) => sign * (keys[a] - keys[b]));
    selected = filled.concat(rows.filter((row) => !isFilled(row)));
    headings.forEach((heading, column) => {
      heading.ariaSort = column !== sorting.column ? null : sorting.descending ? "descending" : "ascending";
    });
    show((Math.min(page, Math.ceil(selected.length / config.rows) || 1) - 1) * config.rows);
  }

  function show(from) {
    first = from;
    const rows = selected.slice(first, first + config.rows);
    body.replaceChildren(...rows.map(tableRow));
    const count = (number) => number.toLocaleString("en");
    status.textContent = rows.length
      ? `${count(first + 1)} to ${count(first + rows.length)} of ${count(selected.length)}` +
        (selected.length < total ? ` selected from ${count(total)}` : "")
      : `No ${config.target} matches.`;
    // Not `disabled`, which would drop the keyboard's focus.
    button("previous").ariaDisabled = String(first === 0);
    button("next").ariaDisabled = String(first + config.rows >= selected.length);
    writeAddress();
  }

  function writeAddress() {
    const set = [...new FormData(form)].filter(([name, value]) => value && (name !== "measure" || value !== config.measures[0].name));
    if (sorting.column >= 0) set.push(["sort", columns[sorting.column]]);
    if (sorting.descending) set.push(["order", "down"]);
    if (first) set.push(["page", first / config.rows + 1]);
    if (set.length || location.hash) history.replaceState(null, "", `#${new URLSearchParams(set)}`);
  }

  function tableRow(row) {
    const link = element("a", { href: sitegen.chainLink(fact("chain", row), { method: sortedMethod()?.name }) }, fact("chain", row));
    const facts = config.listed.slice(1).map((name, column) =>
      element("td", { className: headings[column + 1].className }, sitegen.fact(name, fact(name, row))),
    );
    const { decimals } = chosenMeasure();
    const values = config.methods.map(({ number }) => element("td", {}, sitegen.spelled(scores[number][row], decimals)));
    return element("tr", {}, element("th", { scope: "row", className: "text" }, link), ...facts, ...values);
  }

  async function exportSelected() {
    const loaded = await Promise.all(config.measures.map(({ data }) => sitegen.scores(data)));
    const scored = config.measures.flatMap(({ name: measure }, at) =>
      config.methods.map(({ name, number }) => [`${measure}_${name}`, loaded[at].arrays[number]]),
    );
    const names = Object.keys(texts);
    const cell = (name, row) => (NUMERIC.includes(name) && fact(name, row) ? Number(fact(name, row).replace("−", "-")) : fact(name, row));
    sitegen.saveCsv(`${sitegen.fileName("all columns")}.csv`, [
      [...names, ...scored.map(([name]) => name)],
      ...selected.map((row) => [...names.map((name) => cell(name, row)), ...scored.map(([, values]) => sitegen.score(values[row]))]),
    ]);
  }

  function readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const field of form.elements) field.value = given.get(field.name) ?? "";
    form.elements.measure.value ||= config.measures[0].name;
    sorting = { column: columns.indexOf(given.get("sort")), descending: given.get("order") === "down" };
    return select(Math.max(1, parseInt(given.get("page")) || 1));
  }

  for (const name of CHOICES) {
    form.elements[name].parentNode.hidden = !texts[name];
    for (const text of texts[name] ?? []) form.elements[name].add(new Option(sitegen.fact(name, text), text));
  }
  headings.forEach((heading, column) => {
    heading.onclick = () => {
      const isHighFirst = column >= config.listed.length && chosenMeasure().sign > 0;
      sorting = { column, descending: column === sorting.column ? !sorting.descending : isHighFirst };
      select();
    };
    heading.replaceChildren(element("button", { type: "button", className: "sort" }, heading.textContent));
  });
  form.oninput = () => select();
  form.onsubmit = (event) => event.preventDefault();
  for (const [name, step] of [["previous", -config.rows], ["next", config.rows]]) {
    button(name).onclick = () => button(name).ariaDisabled === "false" && show(first + step);
  }
  button("export").onclick = exportSelected;
  sitegen.rowsToSave = () => selected.map(tableRow);
  addEventListener("hashchange", readAddress);
  await readAddress();
  form.hidden = false;
})();

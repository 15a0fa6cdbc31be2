// A chain's contact map: the observed contacts, under one method's predictions on each side of the diagonal.
// The address holds the picked cell, as pair=ROW-COLUMN. A zoomed map shows the residues around it.
"use strict";

sitegen.views.contacts = (section, config) => {
  const MARGIN = { left: 40, top: 22, right: 14, bottom: 42 };
  const REACH = 12; // pixels from the pointer to the pair that it names
  const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  const PAGES = { PageDown: 1, PageUp: -1 };
  const ZOOMS = { "+": 1, "=": 1, "-": -1 };
  const { shape } = sitegen;
  const form = section.querySelector("form");
  const map = section.querySelector(".map");
  const pointed = section.querySelector(".pointed");
  let chain, size, marks, picked, view, ring;

  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
  const isAt = (cell) => (mark) => mark.row === cell?.row && mark.column === cell?.column;
  const inRange = (pair) => chain.choices.range === "" || pair.range === Number(chain.choices.range);

  /** Each pair comes as one number: (i × length + j) × 2, plus 1 if it is a contact. */
  function pairs(track) {
    return Array.from(chain.track(track) ?? [], (code) => {
      const [i, j] = [Math.floor((code >> 1) / size), (code >> 1) % size];
      return { i, j, isContact: code % 2 === 1, range: config.leastSeparations.findIndex((least) => j - i >= least) };
    });
  }

  function predictions(method) {
    if (!method) return [];
    const length = chain.track("list_lengths")[chain.choices.list];
    const counts = config.leastSeparations.map(() => 0);
    return pairs(`pairs${method.number}`)
      .map((pair) => ({ ...pair, method, place: ++counts[pair.range] }))
      .filter((pair) => pair.place <= length);
  }

  /** Of all ranges, with predictions before the observed contacts under them. */
  function allMarks() {
    const contacts = pairs("contacts");
    return [
      ...[...predictions(chain.choices.method), ...contacts].map((pair) => ({ ...pair, row: pair.i, column: pair.j })),
      ...[...predictions(chain.choices.opponent), ...contacts].map((pair) => ({ ...pair, row: pair.j, column: pair.i })),
    ];
  }

  /** Which residues are on the map, and where. */
  function currentView() {
    const width = map.clientWidth - MARGIN.left - MARGIN.right;
    const span = clamp(Math.ceil(size / chain.choices.zoom), Math.min(size, 10), size);
    const [top, left] = [picked?.row, picked?.column].map((at) => clamp((at ?? size >> 1) - (span >> 1), 0, size - span));
    const cell = width / span;
    const x = (column) => MARGIN.left + (column - left + 0.5) * cell;
    const y = (row) => MARGIN.top + (row - top + 0.5) * cell;
    const holds = ({ row, column }) => row >= top && row < top + span && column >= left && column < left + span;
    return { width, span, top, left, cell, x, y, shown: marks.filter((mark) => inRange(mark) && holds(mark)) };
  }

  /** Positions, from 1, on an axis that starts after `first` residues. */
  function ticks(first) {
    const step = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000].find((step) => step * view.cell >= 48) ?? 5000;
    const positions = Array.from({ length: view.span }, (_, at) => first + at + 1);
    return positions.filter((position) => position === 1 || position % step === 0);
  }

  function draw() {
    view = currentView();
    const { width, cell, x, y, shown } = view;
    if (width <= 0) return;
    const [square, r] = [Math.max(cell, 2), Math.max(0.38 * cell, width < 450 ? 1.5 : 2)];
    const path = (name, parts) => shape("path", { class: name, d: parts.join("") });
    const drawn = (name, test, outline) => path(name, shown.filter(test).map((mark) => `M${x(mark.column)} ${y(mark.row)}${outline}`));
    const unseen = [...chain.text("observed").matchAll(/0+/g)].map(({ index, 0: { length } }) => {
      const [start, thickness] = [index - 0.5, length * cell];
      return `M${x(start)} ${MARGIN.top}h${thickness}v${width}h${-thickness}zM${MARGIN.left} ${y(start)}v${thickness}h${width}v${-thickness}z`;
    });
    const diagonal = (offset) => `M${x(offset - size)} ${y(-size)}L${x(offset + size)} ${y(size)}`;
    const long = config.leastSeparations[0] - 0.5;
    const crosshair = picked ? [`M${x(picked.column)} ${MARGIN.top}v${width}M${MARGIN.left} ${y(picked.row)}h${width}`] : [];
    const label = (words, x, y, anchor, name = "") => shape("text", { x, y, "text-anchor": anchor, class: name }, words);
    const [right, bottom] = [MARGIN.left + width, MARGIN.top + width];
    const inside = { x: MARGIN.left, y: MARGIN.top, width, height: width };
    ring = shape("circle", { class: "ring", r: 0 });
    map.setAttribute("viewBox", `0 0 ${map.clientWidth} ${bottom + MARGIN.bottom}`);
    map.setAttribute("aria-label", `Contact map of ${chain.id}. Move with the arrow keys, or Page Down for the next predicted pair.`);
    map.replaceChildren(
      shape("clipPath", { id: "contact-map-inside" }, shape("rect", inside)),
      shape(
        "g",
        { "clip-path": "url(#contact-map-inside)" },
        path("unseen", unseen),
        path("guide", [diagonal(long), diagonal(-long)]),
        path("diagonal", [diagonal(0)]),
        drawn("contact", (mark) => !mark.method, `m${-square / 2} ${-square / 2}h${square}v${square}h${-square}z`),
        path("picked", crosshair),
        drawn("miss", (mark) => mark.method && !mark.isContact, `m${-r} ${-r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`),
        drawn("hit", (mark) => mark.method && mark.isContact, `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`),
      ),
      path("frame", [`M${MARGIN.left} ${MARGIN.top}h${width}v${width}h${-width}z`]),
      ...ticks(view.top).map((position) => label(position, MARGIN.left - 6, y(position - 1) + 4, "end")),
      ...ticks(view.left).map((position) => label(position, x(position - 1), bottom + 16, "middle")),
      label(chain.choices.method?.label ?? "", right, MARGIN.top - 8, "end", "name"),
      label(chain.choices.opponent?.label ?? "", MARGIN.left, bottom + 36, "start", "name"),
      ring,
    );
    describe(picked);
  }

  function describe(cell) {
    ring.setAttribute("r", cell ? Math.max(7, 0.7 * view.cell) : 0);
    if (!cell) return pointed.replaceChildren("Point at a pair to name it.");
    ring.setAttribute("cx", view.x(cell.column));
    ring.setAttribute("cy", view.y(cell.row));
    const [i, j] = [cell.row, cell.column].sort((one, other) => one - other);
    const mark = marks.find(isAt(cell));
    const observed = chain.text("observed");
    let fact = mark?.isContact ? "are in contact" : "are not in contact";
    if (j - i < config.leastSeparations.at(-1)) fact = "are too near in the sequence to count";
    if (observed[i] === "0" || observed[j] === "0") fact = "are not both in the structure";
    const [first, second] = [i, j].map((at) => `${chain.sequence[at]}${at + 1}`);
    const predicted = mark?.method ? ` Number ${mark.place} in the ${config.ranges[mark.range]}-range list of ${mark.method.label}.` : "";
    pointed.replaceChildren(sitegen.element("b", {}, `${first} and ${second} ${fact}.`), predicted);
  }

  /** The nearest mark within reach of the pointer, or else the cell under it. Nothing in the margins. */
  function cellAt(event) {
    const box = map.getBoundingClientRect();
    const [across, down] = [event.clientX - box.left, event.clientY - box.top];
    const away = (mark) => Math.hypot(view.x(mark.column) - across, view.y(mark.row) - down);
    const nearest = view.shown.reduce((best, next) => (away(next) < (best ? away(best) : REACH) ? next : best), null);
    const [row, column] = [down - MARGIN.top, across - MARGIN.left].map((pixels) => Math.floor(pixels / view.cell));
    const isInside = Math.min(row, column) >= 0 && Math.max(row, column) < view.span;
    return nearest ?? (isInside ? { row: view.top + row, column: view.left + column } : null);
  }

  const remember = () => sitegen.remember({ pair: picked && `${picked.row + 1}-${picked.column + 1}` });

  function press(event) {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) {
      const [down, across] = ARROWS[key].map((step) => step * (event.shiftKey ? 10 : 1));
      const { row, column } = picked ?? { row: size >> 1, column: size >> 1 };
      picked = { row: clamp(row + down, 0, size - 1), column: clamp(column + across, 0, size - 1) };
    } else if (key in PAGES) {
      const listed = marks.filter((mark) => mark.method && inRange(mark));
      picked = listed[clamp(listed.findIndex(isAt(picked)) + PAGES[key], 0, listed.length - 1)] ?? picked;
    } else if (key in ZOOMS) {
      const { zoom } = form.elements;
      zoom.selectedIndex = clamp(zoom.selectedIndex + ZOOMS[key], 0, zoom.length - 1);
      remember();
      zoom.dispatchEvent(new Event("change", { bubbles: true }));
    } else if (key === "Escape") picked = null;
    else return;
    event.preventDefault();
    draw();
  }

  map.onkeydown = press;
  map.onkeyup = remember; // not at each repeat of a key: browsers limit how often the address may change
  map.onpointermove = (event) => describe(cellAt(event) ?? picked);
  map.onpointerleave = () => describe(picked);
  map.onclick = (event) => {
    picked = cellAt(event);
    remember();
    draw();
  };
  new ResizeObserver(() => marks && draw()).observe(map);

  return (shown) => {
    [chain, size] = [shown, shown.sequence.length];
    marks = chain.track("observed") && allMarks();
    form.hidden = map.parentNode.hidden = !marks;
    if (!marks) return;
    const [row, column] = (sitegen.option("pair") ?? "").split("-").map((position) => Math.trunc(position) - 1);
    picked = [row, column].every((at) => at >= 0 && at < size) ? { row, column } : null;
    draw();
  };
};

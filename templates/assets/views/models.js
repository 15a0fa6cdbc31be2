// A model laid on its structure, and its lDDT along the sequence. Every number comes ready, in tenths.
"use strict";

/**
 * A view of several chains passes `subunits`, as [name, length] in the order of the sequence. Each then has a colour of
 * its own, and `picked` may name those to pick out.
 */
sitegen.superposed = (section, config) => {
  const ABSENT = -(2 ** 31);
  const MARGIN = { left: 46, right: 10, top: 10, bottom: 56 };
  const { element, shape } = sitegen;
  const control = (name) => section.querySelector(`[name=${name}]`);
  const chart = section.querySelector(".along");
  const trace = new sitegen.Trace(section.querySelector(".trace"));
  let id, sequence, structure, model, chains, methods, method, picked, framed;

  const numbers = (track) => track && Array.from(track, (tenths) => (tenths === ABSENT ? null : tenths / 10));
  const band = (error) => `error-${config.errorBands.filter((edge) => error > edge).length}`;
  const keyed = (colour, text) => element("span", {}, sitegen.swatch(colour), text);

  const chainAt = (at) => chains.find(({ stop }) => at < stop);
  const isLeftOut = (at) => structure.alphas[at] && method.errors[at] === null;
  const colourAt = (at) => (isLeftOut(at) ? "left-out" : chains.length > 1 ? chainAt(at).colour : band(method.errors[at]));

  const step = () => (chart.clientWidth - MARGIN.left - MARGIN.right) / sequence.length;
  const x = (at) => MARGIN.left + (at + 0.5) * step();
  const y = (value) => MARGIN.top + (1 - value / 100) * (chart.clientHeight - MARGIN.top - MARGIN.bottom);

  /** It breaks where the model has no residue. */
  function line({ errors }, values, attributes) {
    const has = (at) => typeof errors[at] === "number" && values[at] !== null;
    const moves = values.map((value, at) => (has(at) ? `${has(at - 1) ? "L" : "M"}${x(at)} ${y(value)}h0` : ""));
    return shape("path", { d: moves.join(""), ...attributes });
  }

  function axes() {
    const widths = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000];
    const every = widths.find((residues) => residues * step() > 44) ?? 10000;
    const positions = Array.from({ length: sequence.length / every }, (_, tick) => (tick + 1) * every);
    const label = (text, attributes) => shape("text", { "text-anchor": "middle", ...attributes }, text);
    return [
      ...[0, 25, 50, 75, 100].flatMap((value) => [
        shape("path", { class: "grid", d: `M${x(-0.5)} ${y(value)}H${x(sequence.length - 0.5)}` }),
        label(value, { x: MARGIN.left - 6, y: y(value) + 4, "text-anchor": "end" }),
      ]),
      ...positions.map((position) => label(position, { x: x(position - 1), y: y(0) + 32 })),
      label("Residue", { x: x(sequence.length / 2), y: y(0) + 51 }),
      label(config.residueMeasure, { transform: `translate(12 ${y(50)}) rotate(-90)` }),
    ];
  }

  function drawChart() {
    if (!method || !chart.clientWidth) return;
    const others = methods.filter((other) => other !== method);
    const cells = structure.alphas.flatMap((point, at) => {
      const place = { x: x(at - 0.5), y: y(0) + 6, width: step(), height: 10 };
      return point ? [shape("rect", { ...place, fill: `var(--${colourAt(at)})` })] : [];
    });
    const forecast = method.confidence === "plddt" && method.stated;
    chart.replaceChildren(
      ...axes(),
      ...cells,
      ...others.map((other) => line(other, other.lddt, { class: "other", stroke: other.colour })),
      ...(forecast ? [line(method, method.stated, { class: "forecast" })] : []),
      line(method, method.lddt, { class: "chosen", stroke: method.colour }),
      shape("path", { class: "picked" }),
    );
    section.querySelector(".lines").replaceChildren(
      keyed(method.colour, element("b", {}, method.label)),
      ...(forecast ? [element("span", {}, "┄ its own forecast, pLDDT")] : []),
      ...others.map((other) => keyed(other.colour, other.label)),
    );
    showPicked();
  }

  function describe(at) {
    const { errors, lddt, stated, confidence } = method;
    const { name: chain, start } = chainAt(at);
    const name = `${chains.length > 1 ? `Chain ${chain}, ` : ""}${sequence[at]} ${at - start + 1}`;
    if (!structure.alphas[at]) return `${name} was not observed in the structure.`;
    if (errors[at] === null) return `${name} is not in the model.`;
    const parts = [`${errors[at].toFixed(1)} Å from its place`];
    if (lddt[at] !== null) parts.push(`${config.residueMeasure} ${lddt[at].toFixed(1)}`);
    if (stated && stated[at] !== null) {
      parts.push(confidence === "plddt" ? `pLDDT ${stated[at].toFixed(1)}` : `expected error ${(-stated[at]).toFixed(1)} Å`);
    }
    return `${name}: ${parts.join(", ")}.`;
  }

  const withinChain = (at) => Math.min(sequence.length - 1, Math.max(0, at));

  function pick(at) {
    if (picked === withinChain(at)) return;
    picked = withinChain(at);
    showPicked();
  }

  function showPicked() {
    const reading = picked === null ? "" : describe(picked);
    section.querySelector(".reading").textContent = reading;
    Object.assign(chart, { ariaValueMax: sequence.length, ariaValueNow: picked + 1, ariaValueText: reading || null });
    chart.querySelector(".picked")?.setAttribute("d", picked === null ? "" : `M${x(picked)} ${y(100)}V${y(0) + 18}`);
    trace.mark(picked);
  }

  function drawPicture(withStructure) {
    const lines = chains.flatMap(({ start, stop, faint }) => {
      const within = (points, keep) => points.map((point, at) => (at >= start && at < stop && keep(at) ? point : null));
      const observed = within(structure.alphas, () => withStructure);
      const modelled = within(model.alphas, (at) => method.errors[at] !== null);
      return [
        { points: observed, width: 2, faint, colour: (at) => (isLeftOut(at) ? "left-out" : "muted") },
        { points: modelled, width: 4.5, lift: 2.5, faint, colour: colourAt },
      ];
    });
    trace.show(lines);
    const edges = config.errorBands;
    const bands = [`within ${edges[0]} Å`, ...edges.slice(1).map((edge, at) => `${edges[at]}–${edge} Å`), `over ${edges.at(-1)} Å`];
    section.querySelector(".bands").replaceChildren(
      keyed("var(--muted)", "structure"),
      ...(chains.length > 1
        ? chains.filter(({ faint }) => !faint).map(({ name, colour }) => keyed(`var(--${colour})`, name))
        : bands.map((text, at) => keyed(`var(--error-${at})`, text))),
      keyed("var(--left-out)", "not modelled"),
    );
  }

  /** The structure's name holds the method's too, since its B-factors are that method's. */
  function save(atoms, role) {
    const [extension, text] = atoms.file(chains, method.lddt);
    sitegen.save(`${`${id}_${method.name}_${role}`.replace(/[^\p{L}\p{N}_.-]+/gu, "_")}.${extension}`, text);
  }

  const rememberResidue = () => picked !== null && sitegen.remember({ residue: picked + 1 });
  const pointAt = (event) => pick(Math.floor((event.clientX - chart.getBoundingClientRect().left - MARGIN.left) / step()));

  section.querySelector(".measure").textContent = config.residueMeasure;
  control("closer").onclick = () => trace.zoom(1);
  control("farther").onclick = () => trace.zoom(-1);
  control("reset").onclick = () => trace.reset();
  control("save-model").onclick = () => save(model, "model");
  control("save-structure").onclick = () => save(structure, "structure");
  chart.onpointermove = chart.onpointerdown = pointAt;
  // Browsers limit how often the address may change, so it follows only once the pointer or the key has come to rest.
  chart.onpointerup = chart.onpointerleave = chart.onkeyup = rememberResidue;
  chart.onkeydown = (event) => {
    const moves = { ArrowLeft: -1, ArrowRight: 1, PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity };
    if (!(event.key in moves)) return;
    event.preventDefault();
    pick((picked ?? -1) + moves[event.key]);
  };
  new ResizeObserver(drawChart).observe(chart);

  return (chain, { subunits = [["A", chain.sequence.length]], picked: pickedOut = null } = {}) => {
    ({ id, sequence } = chain);
    methods = chain.methods.filter(({ number }) => chain.track(`atoms${number}`)).map((one) => ({
      ...one,
      errors: numbers(chain.track(`error${one.number}`)),
      lddt: numbers(chain.track(`lddt${one.number}`)),
      stated: numbers(chain.track(`confidence${one.number}`)),
    }));
    method = methods.find(({ name }) => name === chain.choices.method?.name);
    for (const part of section.querySelectorAll(":scope > :is(.controls, .superposed, .notice)")) part.hidden = !method;
    if (!method) return;

    const atomsOf = (number) => new sitegen.Atoms(chain.track(`residues${number}`), chain.track(`atoms${number}`), config.residues);
    [structure, model] = [atomsOf(""), atomsOf(method.number)];
    let stop = 0;
    chains = subunits.map(([name, length], number) => ({
      name,
      start: stop,
      stop: (stop += length),
      colour: sitegen.Trace.colourOf(number),
      faint: Boolean(pickedOut) && !pickedOut.includes(name),
    }));
    if (chain.isNew) {
      const residue = parseInt(sitegen.option("residue"));
      picked = residue ? withinChain(residue - 1) : null;
    }
    if (framed !== `${id} ${pickedOut}`) {
      framed = `${id} ${pickedOut}`;
      trace.frame(chains.filter(({ faint }) => !faint).flatMap(({ start, stop }) => structure.alphas.slice(start, stop)));
    }
    const template = chain.text(`template${method.number}`);
    section.querySelector(".template").textContent = template ? `Its template was ${template}.` : "";
    drawPicture(chain.choices.structure);
    drawChart();
  };
};

sitegen.views.models = sitegen.superposed;

// Any two methods chain by chain. The address names them, and the screen always follows the address.
"use strict";

(async () => {
  const { config, element } = sitegen;
  const EXTREMES = 5;
  const section = document.getElementById("duel");
  const form = section.querySelector("form");
  const status = section.querySelector("[role=status]");
  const byName = (name) => config.methods.find((method) => method.name === name);
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const addressOf = (pair) => `#${pair.map(({ name }) => encodeURIComponent(name)).join("/")}`;
  const namesOf = (method, opponent) => ({ method: method.name, opponent: opponent.name });
  section.hidden = false;
  const loading = Promise.all([sitegen.list(), sitegen.scores(config.scores)]);
  loading.catch(() => (status.textContent = sitegen.unavailable));
  const [list, scores] = await loading;
  const chainAt = (row) => list.facts.chain[list.arrays.chain[row]];

  function plot(method, opponent, common) {
    const [up, across] = [method, opponent].map(({ number }) => Array.from(scores.arrays[number], sitegen.score));
    let rows = common;
    const step = rows.length / config.mostPoints;
    if (step > 1) rows = Array.from({ length: config.mostPoints }, (_, point) => rows[Math.floor(point * step)]);
    const chains = rows.map(chainAt);
    sitegen.amend(section.querySelector("figure.plot"), ({ data: [points], layout }) => {
      Object.assign(points, { x: rows.map((row) => across[row]), y: rows.map((row) => up[row]) });
      Object.assign(points, { customdata: chains, text: chains.map(escaped), meta: namesOf(method, opponent) });
      points.marker.size = rows.length < 500 ? 7 : 4;
      const [lowest, highest] = [Math.min, Math.max].map((pick) => (rows.length ? pick(...points.x, ...points.y) : 0));
      const margin = (highest - lowest || 1) * 0.04;
      const [from, to] = [lowest - margin, highest + margin];
      Object.assign(layout.shapes[0], { x0: from, y0: from, x1: to, y1: to });
      for (const [axis, shown] of [[layout.xaxis, opponent], [layout.yaxis, method]]) {
        axis.title.text = `${config.axis}: ${shown.axis}`;
        axis.range = [from, to];
      }
    });
  }

  function showExtremes(method, opponent, common) {
    const [own, other] = [method, opponent].map(({ number }) => scores.arrays[number]);
    const spell = (whole) => element("td", {}, sitegen.spelled(whole, config.decimals));
    section.querySelectorAll(".extremes").forEach((figure, side) => {
      const lead = (row) => (side ? -1 : 1) * config.sign * (own[row] - other[row]);
      const chains = common.filter((row) => lead(row) > 0).sort((a, b) => lead(b) - lead(a)).slice(0, EXTREMES);
      figure.hidden = !chains.length;
      figure.querySelector("figcaption").textContent = `Where ${(side ? opponent : method).label} wins by most.`;
      figure.querySelectorAll("thead .own").forEach((cell, at) => (cell.textContent = [method, opponent][at].label));
      figure.querySelector("tbody").replaceChildren(...chains.map((row) => {
        const link = element("a", { href: sitegen.chainLink(chainAt(row), namesOf(method, opponent)) }, chainAt(row));
        const values = [own[row], other[row], own[row] - other[row]].map(spell);
        return element("tr", {}, element("th", { scope: "row", className: "text" }, link), ...values);
      }));
    });
  }

  function follow() {
    const named = sitegen.address().map(byName);
    const isPair = named.length === 2 && named.every(Boolean);
    const isMistaken = !isPair && location.hash.length > 1 && !document.getElementById(location.hash.slice(1));
    const [method, opponent] = isPair ? named : config.pair.map(byName);
    if (isMistaken) history.replaceState(null, "", addressOf([method, opponent]));
    form.elements.method.value = method.name;
    form.elements.opponent.value = opponent.name;
    const duel = config.duels[`${method.name}/${opponent.name}`];
    const otherwise = method === opponent ? "Choose two different methods." : "These two were scored differently, and cannot be compared.";
    status.textContent = (isMistaken ? "The address named no two ranked methods. " : "") + (duel ?? otherwise);
    const counts = ({ number }, row) => scores.arrays[`counted${number}`][row] && sitegen.score(scores.arrays[number][row]) !== null;
    const common = [...list.arrays.chain.keys()].filter((row) => counts(method, row) && counts(opponent, row));
    plot(method, opponent, common);
    showExtremes(method, opponent, duel ? common : []);
    return isPair;
  }

  form.onchange = () => {
    history.pushState(null, "", addressOf([form.elements.method.value, form.elements.opponent.value].map(byName)));
    follow();
  };
  addEventListener("hashchange", () => follow() && section.scrollIntoView());
  follow();
})();

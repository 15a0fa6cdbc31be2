// A chain's observed and predicted states, residue by residue.
"use strict";

sitegen.views.secondary = (section, config) => {
  const NAMES = { H: "helix", E: "strand", L: "loop" };
  const form = section.querySelector("form");
  const alignment = new sitegen.Alignment(section, describe);
  let sequence, dssp, breaks, methods;

  function look(states, at) {
    const [seen, called] = [dssp[at], states[at]].map((letter) => config.threeStates[letter]);
    const error = seen === called ? "" : seen === "L" || called === "L" ? " wrong" : " bad";
    return (seen ? called + error : "gap") + (breaks.has(at + 1) ? " broken" : "");
  }

  function draw(chain) {
    const states = (letters) => ({ letter: (at) => letters[at].replace("L", "·"), look: (at) => look(letters, at) });
    const tracks = [
      { label: "Sequence", letter: (at) => sequence[at] },
      { label: "Observed", className: "observed", ...states(dssp) },
    ];
    for (const { label, colour, reliability, ...method } of methods) {
      tracks.push({ label, colour, ...states(method.states) });
      if (reliability && chain.choices.reliability) {
        tracks.push({ label: "reliability", letter: (at) => reliability[at], minor: true });
      }
    }
    alignment.show(tracks, chain);
  }

  function describe(at) {
    const state = (letter) => {
      const three = config.threeStates[letter];
      return three ? NAMES[three] + (letter === three ? "" : ` (${letter})`) : "not observed";
    };
    const broken = breaks.has(at + 1) ? "; the chain breaks after it" : "";
    const lines = methods.map(({ label, colour, states, reliability }) => {
      const wrong = /wrong|bad/.test(look(states, at)) ? " ✗" : "";
      const sure = reliability ? `, reliability ${reliability[at]}` : "";
      return [sitegen.swatch(colour), `${label}: ${state(states[at])}${wrong}${sure}`];
    });
    return [[sitegen.element("b", {}, `${sequence[at]} ${at + 1}: ${state(dssp[at])}${broken}`)], ...lines];
  }

  return (chain) => {
    sequence = chain.sequence;
    dssp = chain.text("dssp");
    breaks = new Set(chain.track("breaks") ?? []);
    methods = chain.methods.map((method) => ({
      ...method,
      states: chain.text(`states${method.number}`),
      reliability: chain.track(`reliability${method.number}`),
    }));
    form.elements.reliability.parentNode.hidden = !methods.some((method) => method.reliability);
    draw(chain);
  };
};

// Which of a chain's residues are buried, as observed and as predicted.
"use strict";

sitegen.views.accessibility = (section, config) => {
  const UNKNOWN = 255;
  const alignment = new sitegen.Alignment(section, describe);
  let sequence, observed, methods;

  /** Each method is held against the observation at its own threshold. */
  function track(percents, below) {
    const isBuried = (values, at) => values[at] < below;
    return {
      letter: (at) => (percents[at] === UNKNOWN ? "?" : isBuried(percents, at) ? "b" : "e"),
      look(at) {
        if (observed[at] === UNKNOWN) return "gap";
        const wrong = isBuried(percents, at) === isBuried(observed, at) ? "" : " wrong";
        return (isBuried(percents, at) ? "buried" : "L") + wrong;
      },
    };
  }

  function describe(at) {
    const lines = methods.map(({ label, colour, percents, twoState }) => {
      const called = twoState ? (percents[at] ? "exposed" : "buried") : `${percents[at]}% exposed`;
      return [sitegen.swatch(colour), `${label}: ${called}`];
    });
    const seen = observed[at] === UNKNOWN ? "not known" : `${observed[at]}% exposed`;
    return [[sitegen.element("b", {}, `${sequence[at]} ${at + 1}: ${seen}`)], ...lines];
  }

  return (chain) => {
    sequence = chain.sequence;
    observed = chain.track("exposure");
    methods = chain.methods.map((method) => ({ ...method, percents: chain.track(`percent${method.number}`) }));
    const tracks = [
      { label: "Sequence", letter: (at) => sequence[at] },
      { label: "Observed", className: "observed", ...track(observed, config.buriedBelow) },
      ...methods.map(({ label, colour, percents, buriedBelow }) => ({ label, colour, ...track(percents, buriedBelow) })),
    ];
    alignment.show(tracks, chain);
  };
};

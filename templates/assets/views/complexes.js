// The view of models, with a colour for each chain and a table of interfaces that picks one out.
"use strict";

sitegen.views.complexes = (section, config) => {
  const { element, option, remember } = sitegen;
  const superposed = sitegen.superposed(section, config);
  const table = section.querySelector(".interfaces");

  return function draw(chain) {
    const { subunits, interfaces } = JSON.parse(chain.text("complex") || "{}");
    const rows = interfaces?.[chain.choices.method?.name] ?? [];
    const nameOf = ([first, second]) => `${first}:${second}`;
    const picked = rows.find((row) => nameOf(row) === option("interface"));
    superposed(chain, { subunits, picked: picked?.slice(0, 2) });

    const swatch = (name) => sitegen.swatch(`var(--${sitegen.Trace.colourOf(subunits.findIndex(([own]) => own === name))})`);
    const line = (row) => {
      const [first, second, ...terms] = row;
      const button = element("button", { type: "button", ariaPressed: row === picked }, swatch(first), `${first} `, swatch(second), second);
      button.onclick = () => {
        remember({ interface: row === picked ? null : nameOf(row) });
        draw({ ...chain, isNew: false });
        table.querySelectorAll("button")[rows.indexOf(row)].focus();
      };
      const cells = terms.map((term) => element("td", {}, term || "–"));
      return element("tr", {}, element("th", { scope: "row", className: "text" }, button), ...cells);
    };
    table.hidden = !rows.length;
    table.querySelector("tbody").replaceChildren(...rows.map(line));
  };
};

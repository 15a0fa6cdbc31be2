// The atoms of a structure or a model: unpacked from the viewer's data, and written as a file.
"use strict";

sitegen.Atoms = class {
  /** Each residue has its `type` and its `atoms`, each a name and a point. `types` gives those names by letter. */
  constructor(residues, steps, types) {
    let [point, next] = [[0, 0, 0], 0];
    this.residues = Array.from(residues, (code) => {
      const [type, ...names] = types[String.fromCharCode(code % 256)] ?? types.X;
      const atoms = names.filter((_, place) => Math.floor(code / 256) & (1 << place)).map((name) => {
        point = point.map((value) => value + steps[next++]);
        return { name, point: point.map((thousandths) => thousandths / 1000) };
      });
      return { type, atoms };
    });
    this.alphas = this.residues.map(({ atoms }) => atoms.find(({ name }) => name === "CA")?.point ?? null);
  }

  /**
   * The extension and the text: PDB where all fits its columns, and otherwise mmCIF. Each of `chains` has a `name`,
   * and the `start` and `stop` of its residues, which are numbered by their position in its sequence.
   */
  file(chains, bFactors) {
    const atoms = chains.flatMap(({ name: chain, start, stop }) =>
      this.residues.slice(start, stop).flatMap(({ type, atoms }, at) =>
        atoms.map(({ name, point }) => {
          const [xyz, b] = [point.map((value) => value.toFixed(3)), (bFactors[start + at] ?? 0).toFixed(2)];
          return { chain, type, number: at + 1, name, xyz, b };
        }),
      ),
    );
    const fits = ({ chain, number, xyz }) => chain.length === 1 && number < 1e4 && xyz.every((text) => text.length <= 8);
    if (atoms.length < 1e5 && atoms.every(fits)) {
      const right = (value, width) => String(value).padStart(width);
      const lines = atoms.map(({ chain, type, number, name, xyz, b }, at) =>
        `ATOM  ${right(at + 1, 5)}  ${name.padEnd(3)} ${type} ${chain}${right(number, 4)}    ` +
        `${xyz.map((text) => right(text, 8)).join("")}  1.00${right(b, 6)}           ${name[0]}\n`,
      );
      return ["pdb", `${lines.join("")}END\n`];
    }
    const tags =
      "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id " +
      "Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_asym_id auth_seq_id";
    const lines = atoms.map(({ chain, type, number, name, xyz, b }, at) =>
      `ATOM ${at + 1} ${name[0]} ${name} . ${type} '${chain}' ${number} ${xyz.join(" ")} 1 ${b} '${chain}' ${number}\n`,
    );
    return ["cif", `data_superposed\nloop_\n${tags.split(" ").map((tag) => `_atom_site.${tag}\n`).join("")}${lines.join("")}`];
  }
};

"""A made-up snapshot in which each method has the Q3 that a test chooses."""

import numpy as np
import pandas as pd

from support import write_snapshot

LENGTH = 100


def snapshot_with(folder, q3, *, proteins=None, settings="", blind=None, seen=None, **facts):
    """`q3` has each method's whole percent on each chain, or NaN. Chains of one number in `proteins` are copies."""
    count = len(next(iter(q3.values())))
    letters = np.random.default_rng(0).choice(list("ACDEFGHIKLMNPQRSTVWY"), (count, LENGTH))
    ids, sequences = [f"c{n:03}" for n in range(count)], ["".join(row) for row in letters[proteins or slice(None)]]
    chains = pd.DataFrame({"chain": ids, "sequence": sequences, "dssp": "H" * LENGTH} | facts)
    tables = {}
    for name, values in q3.items():
        states = [None if np.isnan(value) else ("H" * int(value)).ljust(LENGTH, "L") for value in values]
        table = pd.DataFrame({"chain": ids, "states": states})
        if blind:
            table["blind"] = np.where(blind[name], "true", "false")
        tables[name] = table.dropna().to_csv(sep="|", index=False)
    settings += "".join(f'[methods.{name}]\nruns_of = "{name[:-2]}"\n' for name in q3 if name[-2:-1] == "-")
    write_snapshot(folder, chains.to_csv(sep="|", index=False), tables, settings)
    (folder / "snapshot.toml").write_text((folder / "snapshot.toml").read_text().replace("format = 1", "format = 2"))
    for name, numbers in (seen or {}).items():
        (folder / "training").mkdir(exist_ok=True)
        rows = "".join(f"{ids[number]}\ttrained\n" for number in numbers)
        (folder / "training" / f"{name}.tsv").write_text("chain\tmatch\n" + rows)
    return folder

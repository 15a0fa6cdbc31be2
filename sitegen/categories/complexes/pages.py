"""The page on interfaces, and what the viewer shows of a complex."""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from sitegen.categories.complexes.dockq import CLASSES, Terms
from sitegen.categories.complexes.scoring import interface_table
from sitegen.categories.complexes.target import Complex
from sitegen.categories.models.atoms import Chain
from sitegen.categories.models.pages import SuperposedReport, text_track
from sitegen.common.arrays import Integers
from sitegen.figures.theme import Figure, axis, figure, numbers, text
from sitegen.homology.copies import Target, find_originals
from sitegen.ranking.chain_range import ChainRange
from sitegen.ranking.method_profiles import own_chains
from sitegen.site.blocks import Block, Heading, Page, Text
from sitegen.site.report import ViewTrack
from sitegen.snapshot.kinds import ASSEMBLIES
from sitegen.structures.assembly import assembly_in

_CLASS_COLOURS = ("rgba(128,128,128,0.3)", "#9ecae1", "#4292c6", "#08519c")
_SIZES = {"2 chains": 2, "3 or 4 chains": 3, "5 to 8 chains": 5, "9 chains or more": 9}  # each from this many on
_CLASSES_CAPTION = (
    "The interfaces in each class of DockQ, in percent: incorrect below 0.23, acceptable from there, medium from 0.49 "
    "and high from 0.80. Each complex weighs the same."
)


class ComplexReport(SuperposedReport):
    view = "complexes"

    def pages(self) -> Iterator[Page]:
        evaluation, targets = self.evaluation, self.evaluation.headline_chains
        if not evaluation.headline or not len(targets):
            return
        names = [name for name, _ in evaluation.headline.best_first]
        methods = [evaluation.scores.methods.index(name) for name in names]
        classes = pd.concat([self._classes(method, targets) for method in methods], ignore_index=True)
        classes.insert(0, "method", names)
        caption = "Each method's interfaces by class of DockQ, in percent."
        table = self.table("classes", caption, classes, " ".join(classes.columns.drop("chains")))
        blocks = [
            Heading("How many interfaces are right?", "classes"),
            self.plot("classes", _CLASSES_CAPTION, self._bars(classes), self.csv("classes")),
            table,
            *self._by_kind(methods, targets),
        ]
        lead = f"The methods of the headline ranking, on the same {self.chains(len(targets))}."
        yield Page(f"{self.folder}interfaces.html", "Interfaces", blocks, lead, menu=("Analysis", "Interfaces"))

    def method_blocks(self, method: int) -> Iterator[Block]:
        yield Heading("Its interfaces", "interfaces")
        yield self.method_table(
            "classes", _CLASSES_CAPTION, lambda one: self._classes(one, own_chains(self.evaluation, one)), method
        )

    def _classes(self, method: int, targets: Integers) -> pd.DataFrame:
        counts = pd.DataFrame({name: own[method, targets] for name, own in self.evaluation.scores.counts.items()})
        shares = 100 * counts.div(counts.sum(axis=1), axis=0).mean()
        return pd.DataFrame([[len(targets), *shares]], columns=["chains", *(f"{name}_share" for name in CLASSES)])

    def _bars(self, classes: pd.DataFrame) -> Figure:
        labels = [text(self.label(name), 24) for name in classes["method"]]
        bars = [
            {
                "type": "bar",
                "orientation": "h",
                "name": name.capitalize(),
                "x": numbers(classes[f"{name}_share"]),
                "y": list(range(len(labels))),
                "marker": {"color": colour},
                "hovertemplate": name.capitalize() + ": %{x:.1f}%<extra></extra>",
            }
            for name, colour in reversed(list(zip(CLASSES, _CLASS_COLOURS, strict=True)))
        ]
        methods = axis(tickvals=list(range(len(labels))), ticktext=labels, autorange="reversed", showgrid=False)
        drawn = figure(bars, axis("Interfaces (%)", range=[0, 100]), methods, barmode="stack", showlegend=True)
        drawn["layout"]["height"] = 150 + 36 * len(labels)
        return drawn

    def _by_kind(self, methods: list[int], targets: Integers) -> Iterator[Block]:
        subunits = [list(self.snapshot.chains.subunits(target).values()) for target in targets.tolist()]
        is_homomer = np.array([len(set(find_originals([Target(one, 0) for one in own]))) == 1 for own in subunits])
        sizes = np.digitize([len(sequences) for sequences in subunits], list(_SIZES.values())[1:])
        kinds = {"Homomers": is_homomer, "Heteromers": ~is_homomer}
        kinds |= {name: sizes == at for at, name in enumerate(_SIZES)}
        means = {
            kind: self.evaluation.means(methods, targets[chosen], [self.category.headline])
            for kind, chosen in kinds.items()
            if chosen.any()
        }
        table = pd.concat(means, names=["complex_kind"]).reset_index("complex_kind")
        yield Heading("Which kinds of complex are hard?", "kinds")
        yield Text("A homomer is made of copies of one protein, and a heteromer of several proteins.")
        caption = "Mean DockQ by kind of complex, and by its number of chains, with the standard error."
        yield self.table("kinds", caption, table, "complex_kind method dockq dockq_se chains", "complex_kind")

    def atoms(self, target: int, method: int | None) -> Chain:
        chains = self.snapshot.chains
        name, subunits = chains.ids[target], chains.subunits(target)
        observed = Complex.stored(chains.structures[name], subunits, ())
        if method is None:
            return observed.structure
        model = observed.lay_out(assembly_in(self.evaluation.methods[method].of(ASSEMBLIES)[name], subunits))
        return model.along(observed.structure)

    def view_tracks(self, chains: ChainRange) -> Iterator[ViewTrack]:
        """`complex` is JSON: its chains with their lengths, its assembly, and each method's rows of interfaces."""
        yield from super().view_tracks(chains)
        targets = self.snapshot.chains
        shown = np.array([at for at in chains.numbers if self.evaluation.scores.covered[:, at].any()], np.int64)
        table = interface_table(self.evaluation, shown)
        for term, digits in zip(Terms._fields, (3, 3, 2, 2), strict=True):
            table[term] = ["" if np.isnan(value) else f"{value:.{digits}f}" for value in table[term]]
        interfaces: dict[str, dict[str, list[list[str]]]] = {}
        for name, method, *cells in table.to_numpy().tolist():
            interfaces.setdefault(name, {}).setdefault(method, []).append(cells)
        texts = {
            at: json.dumps(
                {
                    "subunits": [[name, len(sequence)] for name, sequence in targets.subunits(at).items()],
                    "interfaces": interfaces[targets.ids[at]],
                }
            )
            for at in shown.tolist()
        }
        yield text_track("complex", texts, chains)

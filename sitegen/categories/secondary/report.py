"""The pages of secondary structure, beyond the shared ones. They stand at the top of a release."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from sitegen.categories.accessibility.report import MAXIMA
from sitegen.categories.secondary.findings import overview, studies
from sitegen.categories.secondary.measures import ObservedSegments, StateComparison, three_state_measures
from sitegen.categories.secondary.scoring import confusion_of, details, observed_letters
from sitegen.categories.secondary.states import EVA_REDUCTION, STATE_NAMES, STATES
from sitegen.common.arrays import Floats, ratio
from sitegen.ranking.chain_range import ChainRange
from sitegen.ranking.method_profiles import own_chains
from sitegen.site import words
from sitegen.site.blocks import Block, Html, Page, Text
from sitegen.site.report import Report, ViewTrack

# Made up for the example: a helix is cut in two, a strand is shifted, and a short helix is taken for a strand.
_OBSERVED = "LLHHHHHHHHHHLLLEEEEELLLHHHHLLL"
_PREDICTED = "LLLHHHHLHHHHHLLLEEEEELLLEEELLL"


class SecondaryReport(Report):
    view = "secondary"
    view_bytes = 2

    def pages(self) -> Iterator[Page]:
        yield from overview.pages(self)
        yield from studies.pages(self)

    def method_blocks(self, method: int) -> Iterator[Block]:
        caption = "Residues by observed and predicted state. The diagonal is right."
        yield self.method_table("confusion", caption, self._confusion, method)

    def _confusion(self, method: int) -> pd.DataFrame:
        matrix = confusion_of(self.evaluation, method, own_chains(self.evaluation, method)).sum(axis=-1)
        counts = {f"as_{name}": matrix[:, state] for state, name in enumerate(STATE_NAMES)}
        right = ratio(100 * matrix.diagonal(), matrix.sum(axis=1))
        return pd.DataFrame({"observed_state": STATE_NAMES, **counts, "right_percent": right})

    def chain_columns(self) -> Mapping[str, Floats]:
        helix, strand, _ = ratio(100 * details(self.evaluation).content, self.evaluation.scores.residues)
        return {"helix_percent": helix, "strand_percent": strand}

    def measures_slots(self) -> Mapping[str, Sequence[Block]]:
        pairs = list(zip(_OBSERVED, _PREDICTED, strict=True))
        picture = Html(Markup(self.release.theme.render("example.html", pairs=pairs).decode()))
        seen, called = (np.frombuffer(text.encode(), np.uint8) for text in (_OBSERVED, _PREDICTED))
        comparison = StateComparison(ObservedSegments(seen, np.array([len(seen)])), called)
        values = {name: float(column[0]) for name, column in three_state_measures(comparison).items()}
        right = sum(state == call for state, call in pairs)
        text = Text(
            f"Of {len(pairs)} residues, {right} are right, so Q3 is {words.number(values['q3'])}%. SOV is "
            f"{words.number(values['sov'])}%: the shifted strand is forgiven (SOV in strand is "
            f"{words.number(values['sov_e'])}%), while the broken helix and the missed one cost much (SOV in helix is "
            f"{words.number(values['sov_h'])}%)."
        )
        table = pd.DataFrame([{name: values[name] for name in self.category.by_name if name in values}])
        show = "q3 sov qh_obs qh_prd qe_obs qe_prd bad over under info c_h c_e delta_h delta_e"
        caption = "The example's scores. They come from the code that scored this release."
        scores = self.table("example_scores", caption, table, show)
        return {"example": [picture, text, scores], "maxima": [Text(MAXIMA)]}

    def view_config(self) -> Mapping[str, object]:
        return {"threeStates": {letter: STATES[EVA_REDUCTION[ord(letter)]] for letter in "HGIEBTSPL"}}

    def view_tracks(self, chains: ChainRange) -> Iterator[ViewTrack]:
        yield "dssp", observed_letters(chains), chains.lengths
        tracks = {"breaks": self.snapshot.chains.breaks}
        for number in self.evaluation.entered:
            method = self.evaluation.methods[number]
            tracks |= {f"states{number}": method.states, f"reliability{number}": method.reliability}
        yield from ((name, chains.values_in(track), chains.lengths_in(track)) for name, track in tracks.items())

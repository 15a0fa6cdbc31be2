"""The measures of secondary structure, each named and explained once."""

from sitegen.categories.secondary.states import STATE_NAMES, STATES
from sitegen.ranking.measure import Measure


def _for_each_state(name: str, label: str, explanation: str, formula: str, unit: str = "%") -> list[Measure]:
    """A measure for each of helix, strand and loop, whose letter or name takes the place of *."""
    return [
        Measure(
            name.replace("*", letter.lower()),
            label.replace("*", letter),
            explanation.replace("*", state),
            formula.replace("*", letter),
            averaged="mean" if name.startswith("sov") else "pooled",
            unit=unit,
            decimals=1 if unit else 2,
        )
        for letter, state in zip(STATES, STATE_NAMES, strict=True)
    ]


def _error(name: str, label: str, explanation: str, residues: str) -> Measure:
    """A percent of the chain's residues, of which less is better."""
    return Measure(name, label, explanation, rf"100 \frac{{{residues}}}{{N}}", better="low")


def _information(name: str, label: str, side: str, entropy: str) -> Measure:
    explanation = f"Mutual information of the observed and predicted states, over the entropy of the {side}."
    formula = r"\frac{\sum_{ij} M_{ij} \ln (N M_{ij} / o_i p_j)}{" + entropy + "}"
    return Measure(name, label, explanation, formula, averaged="pooled", unit="", decimals=2)


_OVERLAP = r"\frac{100}{%s} \sum_{\text{%s}} a \frac{m + d}{u}"
_DECLARED = [
    Measure(
        "q3",
        "Q_3",
        "The share of residues rightly called helix, strand or loop.",
        r"100 \frac{M_{HH} + M_{EE} + M_{LL}}{N}",
    ),
    Measure(
        "sov",
        "SOV",
        "Segment overlap: how well whole segments are found, forgiving small shifts of their ends (Zemla et al. 1999).",
        _OVERLAP % ("W", "pairs") + r", \quad d = \min(u - m, m, \lfloor a/2 \rfloor, \lfloor b/2 \rfloor)",
    ),
    *_for_each_state(
        "q*_obs",
        "Q_* %obs",
        "Of the residues observed in *, those predicted so: the recall.",
        r"100 \frac{M_{**}}{o_*}",
    ),
    *_for_each_state(
        "q*_prd",
        "Q_* %prd",
        "Of the residues predicted as *, those observed so: the precision.",
        r"100 \frac{M_{**}}{p_*}",
    ),
    _error("bad", "BAD", "Residues observed in helix and predicted as strand, or the reverse.", "M_{HE} + M_{EH}"),
    _error("over", "Over", "Residues observed in loop and predicted as helix or strand.", "M_{LH} + M_{LE}"),
    _error("under", "Under", "Residues observed in helix or strand and predicted as loop.", "M_{HL} + M_{EL}"),
    *_for_each_state(
        "c_*",
        "C_*",
        "Matthews correlation of * against the other two states: 1 is perfect, 0 is chance.",
        r"\frac{N M_{**} - o_* p_*}{\sqrt{o_* p_* (N - o_*) (N - p_*)}}",
        unit="",
    ),
    _information("info", "Info", "observed", r"\sum_i o_i \ln (N / o_i)"),
    _information("info_prd", "Info %prd", "predicted", r"\sum_j p_j \ln (N / p_j)"),
    Measure(
        "sov94",
        "SOV_94",
        "The first segment overlap (Rost et al. 1994), with every pair of segments counted. It can pass 100.",
        _OVERLAP % ("N", "pairs") + r", \quad d = \min(u - m, m, \lfloor a/2 \rfloor)",
    ),
    Measure(
        "sov_refine",
        "SOV_refine",
        "Segment overlap with an allowance that grows with the overlap (Liu & Wang 2018, λ = 1).",
        _OVERLAP % ("W", "pairs") + r", \quad d = \min(u - m, D \frac{a}{N} \frac{m}{u})",
    ),
    *_for_each_state("sov_*", "SOV_*", "Segment overlap within * alone.", _OVERLAP % ("W_*", "pairs in *")),
    _error("delta_h", "ΔH", "The error in the chain's helix content.", "|o_H - p_H|"),
    _error("delta_e", "ΔE", "The error in the chain's strand content.", "|o_E - p_E|"),
    Measure(
        "class_correct",
        "Class",
        "Chains sorted into the right structural class: all-alpha, all-beta, alpha/beta or other.",
        r"100 \, [\text{class}(o) = \text{class}(p)]",
    ),
    Measure(
        "q8",
        "Q_8",
        "Residues predicted in the right one of DSSP's eight states, where both tables have eight.",
        r"100 \frac{\text{residues in the right state}}{N}",
        sparse=True,
    ),
    Measure(
        "sov8",
        "SOV_8",
        "Segment overlap over DSSP's eight states, where both tables have eight.",
        _OVERLAP % ("W", "pairs"),
    ),
    *_for_each_state(
        "f1_*", "F1_*", "The harmonic mean of the precision and the recall of *.", r"100 \frac{2 M_{**}}{o_* + p_*}"
    ),
]

MEASURES = {measure.name: measure for measure in _DECLARED}
CONFUSION_COLUMNS = tuple(f"n_{seen}{called}" for seen in "hel" for called in "hel")
PAPER_MEASURES = (
    *("q3", "sov", "qh_obs", "qh_prd", "qe_obs", "qe_prd", "bad"),
    *("info", "c_h", "c_e", "class_correct", "delta_h", "delta_e"),
)

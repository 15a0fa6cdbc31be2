"""The measures of a model, as both of its categories declare them."""

from sitegen.ranking.measure import Measure

_LDDT = (
    r"\frac{100}{4} \sum_{t = 0.5, 1, 2, 4} \frac{\text{distances right to within t Å}}{\text{distances up to 15 Å}}"
)
CLASHING = Measure(
    "clashing",
    "Clashing",
    "The model's residues that run into another: two atoms are nearer than the sum of their radii, less 1.5 Å. "
    "lDDT does not see this.",
    r"100 \frac{\text{residues with a clash}}{\text{residues of the model}}",
    better="low",
)
_MEASURES = (
    Measure(
        "lddt",
        "lDDT",
        "How well the model keeps the short distances between the structure's atoms, from 0 to 100. It needs no "
        "superposition, so a domain that is right but swung aside still scores well.",
        _LDDT,
    ),
    Measure("lddt_ca", "lDDT_Cα", "lDDT on the Cα atoms alone, which judges the course of the chain.", _LDDT),
    Measure(
        "tm",
        "TM-score",
        "How closely the whole model can be laid on the structure, from 0 to 1, on a scale that suits the chain's "
        "length. Unrelated chains get about 0.17, and above 0.5 the fold is usually the same.",
        r"\max \frac{1}{L} \sum_i \frac{1}{1 + (d_i / d_0)^2}",
        unit="",
        decimals=3,
    ),
    Measure(
        "gdt_ts",
        "GDT_TS",
        "The most residues that can be laid within 1, 2, 4 and 8 Å of their places, averaged over the four.",
        r"\frac{100}{4 L} (n_1 + n_2 + n_4 + n_8)",
    ),
    Measure(
        "gdt_ha",
        "GDT_HA",
        "The same at 0.5, 1, 2 and 4 Å, which tells very good models apart.",
        r"\frac{100}{4 L} (n_{0.5} + n_1 + n_2 + n_4)",
    ),
    Measure(
        "maxsub",
        "MaxSub",
        "The size and closeness of the largest part that can be laid within 3.5 Å, from 0 to 1.",
        r"\max \frac{1}{L} \sum_{d_i < 3.5} \frac{1}{1 + (d_i / 3.5)^2}",
        unit="",
        decimals=3,
    ),
    Measure(
        "equivalent",
        "Equivalent",
        "The most residues that can be laid within 3.5 Å of their places.",
        r"100 \frac{n_{3.5}}{L}",
    ),
    Measure(
        "fold_correct",
        "Right folds",
        "The share of chains whose model has the right fold, which means that at least 30% of the residues are "
        "equivalent. One chain has 100 or 0.",
        r"100 \quad \text{if} \quad \frac{n_{3.5}}{L} \geq 0.3",
    ),
    Measure(
        "confidence_auc",
        "Confidence AUC",
        "How well the method knows where it is right: the chance that it is surer of a right residue (Cα lDDT of 60 "
        "or more) than of a wrong one. Guessing gives 0.5.",
        r"P(c_\text{right} > c_\text{wrong}) + \frac{1}{2} P(c_\text{right} = c_\text{wrong})",
        averaged="pooled",
        sparse=True,
        unit="",
        decimals=3,
    ),
    Measure(
        "rmsd",
        "RMSD",
        "The root mean square distance of the model's Cα atoms from their places, after one fit of them all. A model "
        "can lower it by leaving residues out, so read it with the coverage.",
        r"\min \sqrt{\frac{1}{n} \sum_i d_i^2}",
        better="low",
        unit="Å",
        decimals=2,
    ),
    Measure("coverage", "Coverage", "The observed residues that the model includes.", r"100 \frac{n}{L}"),
    CLASHING,
)


def measures_led_by(headline: str) -> list[Measure]:
    return sorted(_MEASURES, key=lambda measure: measure.name != headline)

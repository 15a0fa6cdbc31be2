# BRIDGE
from sitegen.ranking.evaluation import Evaluation
from sitegen.ranking.selection import Selection

SEEN_CHAINS = "seen_chains"


def unseen_set(evaluation: Evaluation) -> Selection | None:
    return evaluation.unseen.selection if evaluation.unseen else None

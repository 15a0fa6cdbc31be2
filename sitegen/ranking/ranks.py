# BRIDGE
from sitegen.ranking.rankings import WHY_UNRANKED as WHY_UNRANKED
from sitegen.ranking.rankings import eva_ranks as eva_ranks
from sitegen.ranking.rankings import significant_difference as significant_difference
from sitegen.ranking.subsets import FEWEST_CHAINS as FEWEST_CHAINS

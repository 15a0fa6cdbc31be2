# BRIDGE
from sitegen.ranking.bootstrap import ALPHA as ALPHA
from sitegen.ranking.bootstrap import t_critical as t_critical
from sitegen.ranking.paired import POWER as POWER
from sitegen.ranking.paired import TIE as TIE
from sitegen.ranking.paired import t_test as t_test

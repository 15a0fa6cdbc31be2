# BRIDGE
from sitegen.ranking.evaluation import HOMOLOGOUS as HOMOLOGOUS
from sitegen.ranking.evaluation import NOVEL as NOVEL
from sitegen.ranking.evaluation import Category as Category
from sitegen.ranking.evaluation import Scorable as Scorable

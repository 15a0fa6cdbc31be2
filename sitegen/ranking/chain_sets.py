# BRIDGE
from sitegen.ranking.selection import Selection

TestSet = Selection

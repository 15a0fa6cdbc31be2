"""The analyses of Rost & Eyrich 2001 and of Przybylski & Rost 2002, with a module for each page."""

LIMIT = 88  # structures of homologues agree in this percent of residues (Rost, Sander & Schneider 1994)
Q3 = "Q<sub>3</sub> (%)"  # as an axis names it
LOG_TICKS = [step * 10**power for power in range(6) for step in (1, 2, 5)]

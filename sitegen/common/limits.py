"""The sizes past which input is refused. Each is above what the whole PDB brings."""

CHAIN_LENGTH = 100_000  # titin has 35,000 residues
CHAINS = 2_000_000
PAIRS = 100_000_000  # rows in one table of contacts
METHODS = 200
COLUMNS = 1_000
ID_LENGTH = 200
LINE_LENGTH = 2_000_000  # characters
FILE_SIZE = 2_000_000_000  # bytes, unpacked
SETTINGS_SIZE = 1_000_000  # bytes
DESCRIPTION_LENGTH = 20_000  # characters
FARTHEST = 1e5  # Å from the origin; a PDB file has room for a tenth of it
PROBLEMS = 10_000  # in one table, before its check stops

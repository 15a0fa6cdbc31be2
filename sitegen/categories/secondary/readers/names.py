"""The names that the command's options take, which it must know without loading any reader."""

NAMES = [  # of formats
    *("biotrainer", "casp", "concise", "coordinates", "csv", "dssp", "evalsec", "fasta", "flip", "garnier", "gmx"),
    *("horiz", "jpred", "json", "jsonl", "mmcif", "netsurfp", "pdb", "phd", "porter", "prof", "psipred", "pydssp"),
    *("raptorx", "rcsb", "reprof", "s4pred", "sam", "scratch", "spider3", "spot1d", "ss2", "sspro", "stride"),
    *("table", "tape", "tsv"),
]
COLUMN_ROLES = ("id", "sequence", "observed", "predicted", "reliability", "accessibility", "position")

from sitegen.importing.options import Sequences as Sequences

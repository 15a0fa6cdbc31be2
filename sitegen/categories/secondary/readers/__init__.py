"""Reading secondary structure and accessibility from other programs' files.

To add a format, write a function that yields `Tracks` for each chain, list it in `registry.py` with what recognises
the format, and add its name to `names.py`. A program's table may need only a row in `program_tables.py`.
"""

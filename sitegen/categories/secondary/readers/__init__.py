"""Reading secondary structure and accessibility from other programs' files.

To add a format, write a function that recognises it and one that yields `Tracks` for each chain, list them in
`registry.py`, and add its name to `names.py`. A program's table may need only its columns, in `program_tables.py`.
"""

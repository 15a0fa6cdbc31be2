"""A snapshot in memory, and how its folder is read, checked and written."""

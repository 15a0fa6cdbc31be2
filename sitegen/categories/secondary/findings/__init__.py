"""The analyses of Rost & Eyrich 2001 and of Przybylski & Rost 2002, with a module for each page."""

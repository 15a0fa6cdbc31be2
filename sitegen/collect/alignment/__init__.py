"""The alignment protocol of Przybylski & Rost (2002): from a sequence to the family that a predictor reads."""

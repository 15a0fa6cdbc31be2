"""Protein complexes: how well a model puts the chains together."""

"""Adjudica: from a file of texts to a gold set, in a terminal."""

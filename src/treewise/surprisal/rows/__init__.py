"""Measures for the rows of a table, each a stretch of a text: a word, a region or a sentence."""

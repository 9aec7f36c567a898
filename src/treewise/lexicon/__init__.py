"""Vocabularies, unknown words, word pieces, spelling, and the layers for words."""

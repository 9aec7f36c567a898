"""Bridges to NLTK, pandas and spaCy. Each library is behind an extra of its own name."""

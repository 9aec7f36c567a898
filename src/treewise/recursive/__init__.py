"""Recursive networks over binary trees (Socher et al. 2011-2013)."""

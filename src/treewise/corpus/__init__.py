"""Searching trees for patterns, and measuring their complexity."""

"""Plots of results and models, with matplotlib."""

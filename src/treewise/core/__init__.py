"""Errors, settings and files: what every other layer stands on."""

"""Searches over action sequences. They see a network only as the engine's `Pool`."""

"""Torch layers that the networks share: LSTMs over forests, and scheduling by level."""

"""Models, and `load`, which opens them."""

from treewise.model.loading import load
from treewise.model.plain import PLAIN_PREFIX, PlainModel
from treewise.model.trained import Model, Others, ScoringKeywords

__all__ = ["PLAIN_PREFIX", "Model", "Others", "PlainModel", "ScoringKeywords", "load"]

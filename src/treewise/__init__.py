"""Neural networks over syntax trees. `treewise.load()` opens the bundled English model.

The names in `__all__` are the public interface. They are imported on first use, so that work on
trees alone never waits for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treewise.core.errors import ConfigError, InputError, ModelError, TreewiseError
    from treewise.core.options import BeamConfig
    from treewise.corpus.measuring import measure_trees
    from treewise.corpus.searching import TreeMatch, search_trees
    from treewise.evaluation.blimp import evaluate_blimp
    from treewise.evaluation.parsing import evaluate_parser
    from treewise.evaluation.reading_times import evaluate_reading_times
    from treewise.evaluation.sentiment import evaluate_sentiment
    from treewise.evaluation.syntaxgym import evaluate_syntaxgym
    from treewise.grammar.settings import StructureSettings
    from treewise.interop.frames import to_frame
    from treewise.interop.nltk_trees import from_nltk, to_nltk
    from treewise.interop.scored_tables import sentiment_table, surprisal_table
    from treewise.measures import Analysis, WordMeasures
    from treewise.model import Model, load
    from treewise.pictures import draw
    from treewise.plots.figures import plot_confusion, plot_matrices, plot_surprisal, plot_training
    from treewise.recursive.compositions import Composition
    from treewise.recursive.neighbours import nearest_phrases
    from treewise.results import (
        Bracket,
        Candidate,
        Embedding,
        Generated,
        NextWord,
        Parse,
        Perplexity,
        PhraseSentiment,
        PhraseVector,
        SentenceMeasures,
        SentenceProbability,
        Sentiment,
    )
    from treewise.rnng.settings import TrainSettings
    from treewise.sentiment.settings import SentimentSettings
    from treewise.text.tokens import Token
    from treewise.train import (
        train_cvg,
        train_lm,
        train_merge,
        train_parser,
        train_rnng,
        train_sentiment,
    )
    from treewise.transitions.systems import action_names
    from treewise.trees.binary import binarize
    from treewise.trees.counts import node_counts, treebank_stats
    from treewise.trees.normal import normalize
    from treewise.trees.scoring import score
    from treewise.trees.summary import Scores
    from treewise.trees.tree import Tree
    from treewise.trees.treebank import read_trees, write_trees

_HOMES = {
    "core.errors": ("ConfigError", "InputError", "ModelError", "TreewiseError"),
    "core.options": ("BeamConfig",),
    "evaluation.blimp": ("evaluate_blimp",),
    "evaluation.parsing": ("evaluate_parser",),
    "evaluation.reading_times": ("evaluate_reading_times",),
    "evaluation.sentiment": ("evaluate_sentiment",),
    "evaluation.syntaxgym": ("evaluate_syntaxgym",),
    "grammar.settings": ("StructureSettings",),
    "interop.frames": ("to_frame",),
    "interop.nltk_trees": ("from_nltk", "to_nltk"),
    "measures": ("Analysis", "WordMeasures"),
    "model": ("Model", "load"),
    "pictures": ("draw",),
    "plots.figures": ("plot_confusion", "plot_matrices", "plot_surprisal", "plot_training"),
    "recursive.compositions": ("Composition",),
    "recursive.neighbours": ("nearest_phrases",),
    "results": (
        "Bracket",
        "Candidate",
        "Embedding",
        "Generated",
        "NextWord",
        "Parse",
        "Perplexity",
        "PhraseSentiment",
        "PhraseVector",
        "SentenceMeasures",
        "SentenceProbability",
        "Sentiment",
    ),
    "rnng.settings": ("TrainSettings",),
    "interop.scored_tables": ("sentiment_table", "surprisal_table"),
    "sentiment.settings": ("SentimentSettings",),
    "text.tokens": ("Token",),
    "train": (
        "train_cvg",
        "train_lm",
        "train_merge",
        "train_parser",
        "train_rnng",
        "train_sentiment",
    ),
    "transitions.systems": ("action_names",),
    "trees.binary": ("binarize",),
    "trees.counts": ("node_counts", "treebank_stats"),
    "corpus.measuring": ("measure_trees",),
    "trees.normal": ("normalize",),
    "trees.scoring": ("score",),
    "corpus.searching": ("TreeMatch", "search_trees"),
    "trees.summary": ("Scores",),
    "trees.tree": ("Tree",),
    "trees.treebank": ("read_trees", "write_trees"),
}
__all__ = [
    "Analysis",
    "BeamConfig",
    "Bracket",
    "Candidate",
    "Composition",
    "ConfigError",
    "Embedding",
    "Generated",
    "InputError",
    "Model",
    "ModelError",
    "NextWord",
    "Parse",
    "Perplexity",
    "PhraseSentiment",
    "PhraseVector",
    "Scores",
    "SentenceMeasures",
    "SentenceProbability",
    "Sentiment",
    "SentimentSettings",
    "StructureSettings",
    "Token",
    "TrainSettings",
    "Tree",
    "TreeMatch",
    "TreewiseError",
    "WordMeasures",
    "action_names",
    "binarize",
    "draw",
    "evaluate_blimp",
    "evaluate_parser",
    "evaluate_reading_times",
    "evaluate_sentiment",
    "evaluate_syntaxgym",
    "from_nltk",
    "load",
    "measure_trees",
    "nearest_phrases",
    "node_counts",
    "normalize",
    "plot_confusion",
    "plot_matrices",
    "plot_surprisal",
    "plot_training",
    "read_trees",
    "score",
    "search_trees",
    "sentiment_table",
    "surprisal_table",
    "to_frame",
    "to_nltk",
    "train_cvg",
    "train_lm",
    "train_merge",
    "train_parser",
    "train_rnng",
    "train_sentiment",
    "treebank_stats",
    "write_trees",
]


def _import(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"treewise.{module}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("treewise")
    raise AttributeError(f"module 'treewise' has no attribute {name!r}")


if not TYPE_CHECKING:  # so that a type checker reports a misspelt name
    __getattr__ = _import
else:
    __version__: str


def __dir__() -> list[str]:
    return list(__all__)

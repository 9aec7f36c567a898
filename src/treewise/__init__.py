"""Syntax trees, word-by-word surprisal and phrase-by-phrase sentiment from raw text.

```python
import treewise

model = treewise.load()  # or treewise.load("zh"), or treewise.load("my-model")

for parse in model.parse("Raw text goes in. Trees come out."):
    print(parse.tree)

for word in model.surprisal("The old man the boats.")[0].words:
    print(word.text, word.surprisal)

for phrase in model.sentiment("The plot is dull, but the ending is great.")[0].phrases:
    print(phrase.name, phrase.text)
```

The public interface is the commands and the names in `treewise.__all__`. Everything in the
submodules is private. The functions that work on trees alone do not import torch.

Log-probabilities are in nats, surprisal and entropy in bits, and scores in per cent. Warnings go to
the `treewise` logger.

A model's results are immutable records. `.rows(unit)` gives one as a list of dictionaries, by
sentence, word, token, phrase, candidate, bracket or opinion; `to_frame` lists the units of each.
The functions that add columns to a table return one that has `.records()` and `.write(path)`.
`summarize_opinions` returns counts that print as a table and have `.rows()`. The `evaluate_`
functions return reports that print as tables and have `.to_dict()`.

From one release to the next, saved models keep loading, and programs that follow the manual keep
working, or the changelog says how to upgrade them. These may change: the bundled weights, and so
every number that they give (record `Model.fingerprint`); default methods, beam widths and training
settings; which measures `all` includes; and the look of the `pretty` format, pictures, the
explorer, text reports and model cards.
"""

# The imports below are the public interface, and `__all__` is read from them. Each is made on first
# use, so that work on trees alone never waits for torch.

import ast
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treewise.core.errors import ConfigError as ConfigError
    from treewise.core.errors import InputError as InputError
    from treewise.core.errors import ModelError as ModelError
    from treewise.core.errors import TreewiseError as TreewiseError
    from treewise.core.options import BeamConfig as BeamConfig
    from treewise.corpus.measuring import measure_trees as measure_trees
    from treewise.corpus.searching import TreeMatch as TreeMatch
    from treewise.corpus.searching import search_trees as search_trees
    from treewise.evaluation.blimp import evaluate_blimp as evaluate_blimp
    from treewise.evaluation.parsing import evaluate_parser as evaluate_parser
    from treewise.evaluation.reading_times import evaluate_reading_times as evaluate_reading_times
    from treewise.evaluation.sentiment import evaluate_sentiment as evaluate_sentiment
    from treewise.evaluation.syntaxgym import evaluate_syntaxgym as evaluate_syntaxgym
    from treewise.grammar.settings import StructureSettings as StructureSettings
    from treewise.interop.frames import to_frame as to_frame
    from treewise.interop.nltk_trees import from_nltk as from_nltk
    from treewise.interop.nltk_trees import to_nltk as to_nltk
    from treewise.interop.scored_tables import sentiment_table as sentiment_table
    from treewise.interop.scored_tables import surprisal_table as surprisal_table
    from treewise.interop.text_columns import measure_table as measure_table
    from treewise.measures import Analysis as Analysis
    from treewise.measures import WordMeasures as WordMeasures
    from treewise.model import Model as Model
    from treewise.model import load as load
    from treewise.pictures import draw as draw
    from treewise.plots.figures import plot_confusion as plot_confusion
    from treewise.plots.figures import plot_matrices as plot_matrices
    from treewise.plots.figures import plot_opinions as plot_opinions
    from treewise.plots.figures import plot_surprisal as plot_surprisal
    from treewise.plots.figures import plot_training as plot_training
    from treewise.recursive.compositions import Composition as Composition
    from treewise.recursive.neighbours import nearest_phrases as nearest_phrases
    from treewise.results import Bracket as Bracket
    from treewise.results import Candidate as Candidate
    from treewise.results import Embedding as Embedding
    from treewise.results import Generated as Generated
    from treewise.results import NextWord as NextWord
    from treewise.results import Opinion as Opinion
    from treewise.results import Parse as Parse
    from treewise.results import Perplexity as Perplexity
    from treewise.results import PhraseSentiment as PhraseSentiment
    from treewise.results import PhraseVector as PhraseVector
    from treewise.results import SentenceMeasures as SentenceMeasures
    from treewise.results import SentenceProbability as SentenceProbability
    from treewise.results import Sentiment as Sentiment
    from treewise.rnng.settings import TrainSettings as TrainSettings
    from treewise.sentiment.opinion_summary import summarize_opinions as summarize_opinions
    from treewise.sentiment.settings import SentimentSettings as SentimentSettings
    from treewise.text.tokens import Token as Token
    from treewise.train import train_cvg as train_cvg
    from treewise.train import train_lm as train_lm
    from treewise.train import train_merge as train_merge
    from treewise.train import train_parser as train_parser
    from treewise.train import train_rnng as train_rnng
    from treewise.train import train_sentiment as train_sentiment
    from treewise.transitions.systems import action_names as action_names
    from treewise.trees.binary import binarize as binarize
    from treewise.trees.counts import node_counts as node_counts
    from treewise.trees.counts import treebank_stats as treebank_stats
    from treewise.trees.normal import normalize as normalize
    from treewise.trees.scoring import score as score
    from treewise.trees.summary import Scores as Scores
    from treewise.trees.tree import Tree as Tree
    from treewise.trees.treebank import read_trees as read_trees
    from treewise.trees.treebank import write_trees as write_trees

    __version__: str
else:  # hidden from a type checker, so that it reports a misspelt name
    _HOMES = {
        alias.name: node.module
        for node in ast.walk(ast.parse(Path(__file__).read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("treewise.")
        for alias in node.names
    }
    __all__ = sorted(_HOMES)
    __dir__ = __all__.copy

    def __getattr__(name: str) -> Any:
        if name in _HOMES:
            return getattr(import_module(_HOMES[name]), name)
        if name == "__version__":
            return import_module("importlib.metadata").version("treewise")
        raise AttributeError(f"module 'treewise' has no attribute {name!r}")

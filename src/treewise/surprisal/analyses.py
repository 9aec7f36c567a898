"""What a user may ask about the analyses of the words so far, and the ranked list of them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches

import regex

from treewise.core.errors import ConfigError, quoted
from treewise.core.options import MOST_SAMPLES, SAMPLES, refuse_unused
from treewise.core.settings import check_count
from treewise.corpus.descriptions import Name, extensions
from treewise.corpus.nodes import ROOT
from treewise.corpus.patterns import HEADS_HINT, NAME, NO_HEAD_RULES, TreePattern
from treewise.corpus.schemes import OTHER_CLAUSES
from treewise.measures import MEASURES, Analysis
from treewise.search.survivors import Survivors
from treewise.text.sentences import Sentence
from treewise.transitions.base import TransitionSystem
from treewise.transitions.rules import SHIFT
from treewise.trees.tree import TOP

_COLUMNS = (
    *MEASURES, "text", "start", "end", "token", "sentence_id", "token_id", "nbest",
    "word", "word_position", "from_target", "target_word", "status", "message", "source", "line",
)  # fmt: skip


class AnalysisRequest:
    """The arguments of these names to `Model.surprisal`, checked. False if it asks nothing."""

    def __init__(
        self,
        analysis: Mapping[str, str] | None = None,
        samples: int | None = None,
        seed: int = 0,
        nbest: int = 0,
    ) -> None:
        check_count("samples", samples, 1, MOST_SAMPLES)
        check_count("nbest", nbest, 0)
        if not isinstance(analysis, Mapping | None):
            raise ConfigError('analysis gives each pattern a name, as in {"object": "NP > VP"}')
        if not analysis:
            refuse_unused("without --analysis NAME=PATTERN", samples=samples)
        self.samples, self.seed, self.nbest = samples or SAMPLES, seed, nbest
        self.patterns: dict[str, TreePattern] = {}
        self.words: list[Name] = []
        """The names in the patterns that can match only a word."""
        for name, pattern in (analysis or {}).items():
            if not (isinstance(name, str) and regex.fullmatch(NAME, name)):
                problem = f"{quoted(str(name))} cannot name an analysis"
                raise ConfigError(f"{problem}; begin with a letter, and use no spaces")
            _refuse_clash(name, (*_COLUMNS, *self.patterns))
            self.patterns[name] = TreePattern(pattern)
            self.patterns[name].refuse_traces()

    def __bool__(self) -> bool:
        return bool(self.patterns or self.nbest)

    def check_names(self, columns: Iterable[str]) -> None:
        """Refuse an analysis that has the name of one of these further columns."""
        taken = list(columns)
        for name in self.patterns:
            _refuse_clash(name, taken)

    def find_words(self, labels: Collection[str]) -> None:
        """Set `words`, from the generator's labels and tags. Refuse what its trees lack."""
        needs_tags = any(pattern.needs_function_tags for pattern in self.patterns.values())
        if needs_tags and not any(map(extensions, labels)):
            problem = "an analysis asks for function tags, and the generator's trees have none"
            raise ConfigError(f"{problem}\nhint: describe the phrase's place, as in NP $+ VP > S")
        needs_heads = any(pattern.needs_heads for pattern in self.patterns.values())
        if needs_heads and (other := OTHER_CLAUSES.intersection(labels)):
            problem = f"{NO_HEAD_RULES}, and the generator has the label {max(other)}"
            raise ConfigError(f"{problem}\nhint: {HEADS_HINT}")
        self.words = [
            name
            for pattern in self.patterns.values()
            for name in pattern.descriptions
            if isinstance(name, Name)
            and not any(name.fits(label, phrasal=True) for label in (ROOT, TOP, *labels))
        ]

    def check_text(self, sentences: Iterable[Sentence]) -> None:
        """Refuse any of `words` that is nowhere in a whole text."""
        tokens = {token for own in sentences for token in own.words} if self.words else set()
        for name in self.words if tokens else ():
            if not any(name.fits(token, phrasal=False) for token in tokens):
                close = get_close_matches(name.text, tokens, n=1)
                raise ConfigError(
                    f"an analysis names {name}, which is not a word of the text, nor a label or "
                    "tag of the generator\nhint: "
                    + (f"did you mean {quoted(close[0])}? " if close else "")
                    + "A word is one token, spelt as in the text. For one that may only be "
                    "sampled later, write a regular expression, as in /^that$/"
                )


NO_ANALYSES = AnalysisRequest()


def _refuse_clash(name: str, columns: Iterable[str]) -> None:
    if name.casefold() in (column.strip().casefold() for column in columns):
        raise ConfigError(f"{quoted(name)} is the name of another column; rename the analysis")


def rank_analyses(
    system: TransitionSystem,
    words: Sequence[str],
    path: Sequence[Survivors | None],
    count: int,
) -> list[list[Analysis]]:
    """Return each token's best `count` survivors; none from where the beam died."""
    ranked: list[list[Analysis]] = []
    earlier: dict[tuple[int, ...], int] = {}
    for survivors in path:
        if survivors is None or survivors.actions is None:
            ranked.append([])
            continue
        best = zip(survivors.actions[:count], survivors.shares.tolist(), strict=False)
        ranked.append(
            [
                Analysis(
                    partial_tree=system.show_partial(actions, words),
                    probability=share,
                    continues=earlier.get(_to_previous_word(actions)),
                )
                for actions, share in best
            ]
        )
        earlier = {tuple(actions): k for k, actions in enumerate(survivors.actions)}
    return ranked


def _to_previous_word(actions: list[int]) -> tuple[int, ...]:
    end = len(actions) - 1
    while end and actions[end - 1] != SHIFT:
        end -= 1
    return tuple(actions[:end])

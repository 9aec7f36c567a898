"""The language of labelled text: which bundled model reads it, and whether a parser can."""

import logging
from collections.abc import Sequence

from treewise.core.errors import InputError
from treewise.lexicon.coverage import CoverageCheck
from treewise.lexicon.vocabulary import Vocabulary
from treewise.sentiment.labelled import Labelled
from treewise.sentiment.labels import by_file
from treewise.text.chinese import is_chinese
from treewise.text.tokens import tokenize
from treewise.trees.tree import Tree

log = logging.getLogger("treewise")

_OPENING = 400  # characters, by which a text is judged
_MOST_FOREIGN = 0.1  # of a file's texts


def bundled_model_for(examples: Sequence[Labelled]) -> str:
    """Return "zh" if most of the texts are Chinese, and otherwise "en"."""
    return "zh" if 2 * sum(map(_is_chinese, examples)) > len(examples) else "en"


def check_language(parser: Vocabulary, examples: Sequence[Labelled], advice: str) -> None:
    """Refuse a file that a parser cannot read, and report a few such texts among others."""
    hint = f"{advice}; to use the text anyway, add --allow-unknown (allow_unknown=True)"
    for source, own in by_file(examples).items():
        whole, foreign = CoverageCheck(parser, source), []
        for example in own:
            words = [token.text for token in tokenize(_opening(example), parser.conventions)]
            if len(words) == 1 and words[0].isascii():  # a word of a lexicon needs no parsing
                continue
            alone = CoverageCheck(parser, source)
            alone.add(words)
            if _objection(alone):
                foreign.append(example.line)
            else:  # a short text says too little by itself
                whole.add(words)
        if problem := _objection(whole):
            raise InputError(source, None, problem.replace("the model", "the parser", 1), hint)
        if foreign:
            problem = (
                "this text seems to be in another language than the parser's; "
                f"such texts: {len(foreign):,} of {len(own):,}"
            )
            if len(foreign) > max(1, _MOST_FOREIGN * len(own)) or len(own) == 1:
                raise InputError(source, foreign[0], problem, hint)
            log.warning("%s:%d: %s", source, foreign[0], problem)


def _objection(check: CoverageCheck) -> str:
    try:
        check.judge()
    except InputError as error:
        return error.problem
    return ""


def _is_chinese(example: Labelled) -> bool:
    return is_chinese("".join(filter(str.isalpha, _opening(example))))


def _opening(example: Labelled) -> str:
    given = example.content
    return (" ".join(given.leaves()) if isinstance(given, Tree) else given)[:_OPENING]

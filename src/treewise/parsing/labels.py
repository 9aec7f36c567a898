"""What is added to finished parses: function tags, and a ROOT."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import TypeVar

from treewise.core.errors import ConfigError
from treewise.core.escapes import escape
from treewise.outcomes import as_parse
from treewise.parsing.function_tagger import bundled_tagger
from treewise.parts import Parts
from treewise.results import Bracket, Candidate, Parse
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence
from treewise.trees.normal import category
from treewise.trees.tree import TOP, Tree

Rooted = TypeVar("Rooted", Parse, Candidate)

ROOT = "ROOT"

_LABELS = """
ADJP ADVP CONJP FRAG INTJ LST NAC NML NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP VP WHADJP
WHADVP WHNP WHPP X TOP
"""
_TAGS = """
CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB
VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ `` '' , . : -LRB- -RRB- ADD AFX HYPH NFP XX
"""
_PENN_LABELS, _PENN_TAGS = frozenset(_LABELS.split()), frozenset(_TAGS.split())
_PENN_SHARE = 0.7
"""The least part of a model's labels, and of its tags, that must be the Penn Treebank's."""


def needs_tagger(parts: Parts, part: str) -> bool:
    """Return whether a part lacks function tags. Raise `ConfigError` if they cannot be added."""
    network = parts.network(part)
    labels, vocabulary = network.labels, network.vocabulary
    if any(label.startswith(f"{category(label)}-") for label in labels):
        return False
    counts = Counter(dict(zip(vocabulary.entries, vocabulary.counts, strict=False)))
    if vocabulary.conventions.tokenizer == "chinese":
        cause = "are only for English, and this model is for Chinese"
    elif Conventions.infer(counts).tokenizer != "english":
        cause = "are only for English, and this model's commonest words are not English"
    elif other := _foreign(labels, _PENN_LABELS):
        cause = f"need the Penn Treebank's phrase labels, and this model has {other}"
    elif other := _foreign({*filter(None, vocabulary.tags)}, _PENN_TAGS):
        cause = f"need the Penn Treebank's part-of-speech tags, and this model has {other}"
    else:
        return True
    hint = "train a parser with --keep-function-tags, on a treebank that has them"
    raise ConfigError(f"function tags {cause}\nhint: {hint}")


def _foreign(names: Collection[str], penn: frozenset[str]) -> str:
    """List some of the names that the Penn Treebank lacks, or return '' if there are few."""
    other = sorted(set(names) - penn)
    return ", ".join(other[:5]) if len(other) > (1 - _PENN_SHARE) * len(names) else ""


def with_function_tags(
    parse: Callable[[Sequence[Sentence]], list[Parse]], sentences: Sequence[Sentence]
) -> list[Parse]:
    """Parse, and add function tags to every candidate.

    The tagger reads the user's part-of-speech tags if they are the Penn Treebank's. If not, it
    reads the model's, and the user's are put back afterwards.
    """
    readable = [
        own if _PENN_TAGS.issuperset(map(escape, own.tags or ())) else replace(own, tags=None)
        for own in sentences
    ]
    parses = []
    for sentence, found in zip(sentences, parse(readable), strict=True):
        if found.nbest:
            found = as_parse(sentence, [*map(_tag_candidate, found.nbest)])
        parses.append(found)
    return parses


def _tag_candidate(candidate: Candidate) -> Candidate:
    tree = bundled_tagger().tag(candidate.tree)
    phrases = (node for node in tree.subtrees() if node.children)
    pairs = zip(candidate.brackets, phrases, strict=False)
    brackets = tuple(replace(bracket, label=node.label) for bracket, node in pairs)
    return replace(candidate, tree=tree, brackets=brackets)


def with_root(parse: Parse) -> Parse:
    """Put each tree under ROOT, which takes the place of a TOP. Its bracket is certain."""
    if parse.tree is None:
        return parse
    text = parse.text[parse.tokens[0].start : parse.tokens[-1].end]
    whole = Bracket(label=ROOT, start=0, end=len(parse.tokens), text=text, probability=1.0)

    def wrap(own: Rooted) -> Rooted:
        assert own.tree is not None
        top: bool = own.tree.label == TOP and bool(own.tree.children)
        tree = Tree(ROOT, own.tree.children if top else [own.tree])
        return replace(own, tree=tree, brackets=own.brackets and (whole, *own.brackets[top:]))

    return replace(wrap(parse), nbest=tuple(map(wrap, parse.nbest)))

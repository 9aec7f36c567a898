"""A recursive network: a vector at every node of a binary tree."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from treewise.backend.batching import in_batches
from treewise.backend.pointwise import dropout
from treewise.backend.tensors import indices, take, to_device
from treewise.core.arrays import Booleans, Floats, Integers, starts
from treewise.core.errors import ConfigError
from treewise.core.settings import check_range, check_types, from_mapping
from treewise.layers.folding import fold
from treewise.layers.levels import Schedule, schedule
from treewise.lexicon.vocabulary import ABSENT, Vocabulary
from treewise.lexicon.words import WordEmbedding
from treewise.pretrained.encoder import PretrainedEncoder
from treewise.recursive.compositions import find_composition
from treewise.recursive.emoji import plain_emoji
from treewise.recursive.indexed import IndexedTree
from treewise.recursive.normalising import STOP, Normaliser, closed
from treewise.store.parts import StoredPart

_BATCH_NODES = 8_000


@dataclass(frozen=True, slots=True, kw_only=True)
class RecursiveArchitecture:
    """The shape of a recursive network, as saved with it."""

    composition: str
    hidden: int
    dropout: float = 0.0
    """On word vectors."""
    output_dropout: float = 0.0
    """On what the classifier reads."""
    word_dropout: float = 0.0
    """See `WordEmbedding`."""
    pretrained_size: int = 0
    """The length of a pretrained vector; 0 if there are none."""
    encoder: str | None = None
    """A frozen transformer that reads each word in its sentence; see `PretrainedEncoder`."""
    encoder_layers: int | None = None
    revision: str | None = None
    """The hub's commit of the encoder."""

    def __post_init__(self) -> None:
        check_types(self)
        check_range("hidden", self.hidden, 1)
        find_composition(self.composition)
        if self.encoder == "":
            raise ConfigError("the encoder's name is empty")
        if self.encoder is None and self.encoder_layers:
            raise ConfigError("encoder_layers needs an encoder; name one")


@dataclass(frozen=True, slots=True)
class Encoded:
    """An `IndexedTree`, with its words and category pairs looked up."""

    children: Integers
    heights: Integers
    pairs: Integers
    """[nodes] 0 for a rare or unseen pair."""
    words: Integers
    """[leaves, features + 1] vocabulary entries, and a row of the pretrained table or else 0."""
    sentences: Sequence[Sequence[str]] = ()
    """The leaves, in the sentences that a transformer is to read."""
    stopped: Booleans | None = None
    """[nodes] with a normaliser: which phrases only add a full stop to their left child."""

    def select(self, nodes: Integers) -> "Encoded":
        """Keep some nodes, given in order and with all of their descendants."""
        is_leaf = self.heights == 0
        leaves = (np.cumsum(is_leaf) - 1)[nodes[is_leaf[nodes]]]
        children = np.searchsorted(nodes, self.children[nodes])
        return Encoded(children, self.heights[nodes], self.pairs[nodes], self.words[leaves])


def join(trees: Sequence[Encoded]) -> tuple[Integers, Schedule]:
    """Lay trees end to end. Return each node's children, and the nodes scheduled by height."""
    sizes = np.array([len(tree.pairs) for tree in trees])
    children = np.concatenate([tree.children for tree in trees])
    children = children + np.repeat(starts(sizes), sizes)[:, None]
    return children, schedule(np.concatenate([tree.heights for tree in trees]))


class Encoder(nn.Module):
    """A word is read as the learnt vectors of its features, plus a map of any pretrained one.

    With a transformer, a map of its vector for the word in that sentence is added too.
    With a normaliser, the words are first respelt, and a full stop leaves a vector as it is.
    """

    pretrained: Tensor

    def __init__(
        self,
        architecture: RecursiveArchitecture,
        vocabulary: Vocabulary,
        pairs: Sequence[str] = (),
        pretrained_words: Sequence[str] = (),
        normaliser: Normaliser | None = None,
    ) -> None:
        super().__init__()
        a = self.architecture = architecture
        self.vocabulary, self.normaliser = vocabulary, normaliser
        self.pairs = {pair: k for k, pair in enumerate(pairs, 1)}
        self.pretrained_words = {word: k for k, word in enumerate(pretrained_words, 1)}
        self.embedding = WordEmbedding(vocabulary, a.hidden, a.word_dropout)
        composition = find_composition(a.composition)
        try:
            self.composition = composition(a.hidden, len(vocabulary.entries), 1 + len(pairs))
        except Exception as error:  # it may be a user's class, and then the stored part is sound
            problem = f"the composition {a.composition!r} could not be made: {error!r}"
            raise ConfigError(problem) from error
        if a.pretrained_size:
            shape = (1 + len(pretrained_words), a.pretrained_size)
            self.register_buffer("pretrained", torch.zeros(shape, dtype=torch.float16))
            self.projection = nn.Linear(a.pretrained_size, a.hidden, bias=False)
        if a.encoder:
            form = vocabulary.conventions.form
            self.transformer = PretrainedEncoder(
                a.encoder, a.encoder_layers, False, form, a.revision
            )
            self.architecture = replace(a, revision=self.transformer.revision)
            self.from_transformer = nn.Linear(self.transformer.width, a.hidden)
            self.from_transformer.tuning = {"weight": (0.3, 0.05)}  # type: ignore[assignment]

    def encode(self, indexed: IndexedTree) -> Encoded:
        pairs = np.zeros(len(indexed.spans), dtype=np.int32)
        if self.pairs:
            pairs[:] = [self.pairs.get(pair, 0) for pair in indexed.pairs()]
        positions = [start for start, end in indexed.spans if end == start + 1]
        sentences = self.normaliser.sentences(indexed.words) if self.normaliser else [indexed.words]
        words, stopped = [word for own in sentences for word in own], None
        if self.normaliser:
            is_stop = np.zeros(len(pairs), dtype=bool)
            is_stop[indexed.heights == 0] = [words[k] == STOP for k in positions]
            stopped = is_stop[indexed.children[:, 1]] & (indexed.heights > 0)
        entries = self.look_up(words)[positions]
        return Encoded(indexed.children, indexed.heights, pairs, entries, sentences, stopped)

    def look_up(self, words: Sequence[str]) -> Integers:
        """Return `Encoded.words`. Case is dropped, except that affixes come with a word's shape."""
        lowered = [*map(self._spelling, words)]
        features = self.vocabulary.encode(
            words if self.vocabulary.features == "affixes" else lowered
        )
        pretrained = [self.pretrained_words.get(word, 0) for word in lowered]
        return np.column_stack([features[:-1], pretrained]).astype(np.int32)

    def _spelling(self, word: str) -> str:
        """Return a word in lower case. An unknown variant of an emoji is read as the plain one."""
        form = self.vocabulary.conventions.form(word).lower()
        if form.isalnum() or form in self.pretrained_words or self.vocabulary.knows(form):
            return form
        return plain_emoji(form)

    def forward(self, trees: Sequence[Encoded]) -> Tensor:
        """Return the vectors of the trees' nodes, end to end, [nodes, dim]."""
        children, plan = join(trees)
        words = np.concatenate([tree.words for tree in trees])
        leaves = self.leaves(words, [own for tree in trees for own in tree.sentences])
        pairs = indices(np.concatenate([tree.pairs for tree in trees])[plan.order], leaves)
        stops = [tree.stopped for tree in trees if tree.stopped is not None]
        stopped = to_device(np.concatenate(stops)[plan.order, None], leaves) if stops else None

        def compose(below: Tensor, rows: slice) -> Tensor:
            parents = self.composition.forward(below, pairs[rows])
            if parents.shape != (expected := (len(below), leaves.shape[1])):
                raise ConfigError(
                    f"the composition {self.architecture.composition!r} must return "
                    f"[nodes, state], here {list(expected)}, and not {list(parents.shape)}"
                )
            return parents if stopped is None else below[:, 0].where(stopped[rows], parents)

        return fold(leaves, children, plan, compose)[:, : self.architecture.hidden]

    def leaves(self, words: Integers, sentences: Sequence[Sequence[str]] = ()) -> Tensor:
        """Map rows of `Encoded.words` to their states. A transformer needs their `sentences`."""
        a, features = self.architecture, words[:, :-1]
        vectors = self.embedding(features)
        if a.pretrained_size:
            given = take(self.pretrained, words[:, -1]).to(vectors)
            vectors = vectors + self.projection(dropout(given, a.dropout, self.training))
        if a.encoder:
            read = [*map(closed, sentences)] if self.normaliser else sentences
            lengths = np.array([*map(len, sentences)])
            # The transformer leaves an empty slot after each sentence.
            firsts = starts(np.array([*map(len, read)]) + 1)
            slots = np.arange(len(words)) + np.repeat(firsts - starts(lengths), lengths)
            given = take(self.transformer(read), slots)
            vectors = vectors + self.from_transformer(dropout(given, a.dropout, self.training))
        own = np.where(features[:, 0] == ABSENT, features[:, 1], features[:, 0]).clip(min=0)
        vectors = dropout(vectors, a.dropout, self.training)
        return self.composition.leaves(vectors, indices(own, vectors))

    def to_part(self, head: nn.Module, symbols: dict[str, Any], card: dict[str, Any]) -> StoredPart:
        """Return what is saved of the network `head`, which holds this encoder."""
        symbols = symbols | {
            "pairs": list(self.pairs),
            "words": self.vocabulary.to_json(),
            "pretrained_words": list(self.pretrained_words),
        }
        if self.normaliser:
            symbols["stand_ins"] = self.normaliser.to_json()
        settings = {"architecture": asdict(self.architecture)}
        return StoredPart(settings, symbols, head.state_dict(), card)

    @staticmethod
    def shaped_for(part: StoredPart) -> "Encoder":
        """Return an encoder into which a saved part's weights fit."""
        vocabulary = Vocabulary.from_json(part.vocabulary["words"])
        stand_ins = part.vocabulary.get("stand_ins")
        return Encoder(
            from_mapping(RecursiveArchitecture, part.settings["architecture"]),
            vocabulary,
            part.vocabulary["pairs"],
            part.vocabulary["pretrained_words"],
            Normaliser.from_json(stand_ins, vocabulary.conventions) if stand_ins else None,
        )


@torch.inference_mode()
def by_tree(trees: Sequence[Encoded], compute: Callable[[list[Encoded]], Tensor]) -> list[Floats]:
    """Run a network in batches, and return each tree's rows of its output."""
    sizes = [len(tree.pairs) for tree in trees]

    def split(batch: list[int]) -> list[Floats]:
        rows = compute([trees[k] for k in batch]).cpu().numpy()
        return np.split(rows, np.cumsum([sizes[k] for k in batch])[:-1])

    return in_batches(sizes, _BATCH_NODES, split)

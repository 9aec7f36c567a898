"""What a frozen causal transformer says of each token, for a generator that reads through it.

With c the class of a token's first piece,

    p(token | u, GEN) = p(c | u) x p_LM(token | text so far) / p_LM(c | text so far)

Neither p_LM term depends on the analysis u, so both are computed here, once for each token. They
are over the first pieces that are possible: with a space if the last token was charged for one, and
otherwise without. A token's probability includes that of how it ends; see `token_ends`.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from treewise.core.arrays import Booleans, Floats, Integers, sum_by
from treewise.pretrained.causal import ENDS_WORD, CausalModel, Expectations, Kind
from treewise.pretrained.piece_classes import classify_pieces
from treewise.pretrained.pieces import Pieces
from treewise.pretrained.token_ends import RULED_OUT, Join, TokenEnds
from treewise.text.conventions import Conventions
from treewise.trees.tree import Tree

_IMPOSSIBLE = -1e4  # a log-probability that can still be multiplied and stored in half precision
_MOST_PIECES = 32  # in a sampled token


class Backbone:
    """A transformer, with each piece's class. The last class is that of a token with no piece."""

    def __init__(
        self, model: CausalModel, conventions: Conventions, classes: Integers, ends: TokenEnds
    ) -> None:
        self.model, self.conventions, self.piece_classes, self.ends = (
            model,
            conventions,
            classes,
            ends,
        )
        self.classes = int(classes.max()) + 2
        pairs, self._groups = np.unique(classes * len(Kind) + model.kinds, return_inverse=True)
        self._group_classes, self._group_kinds = np.divmod(pairs, len(Kind))

    def dtype(self, floats: type = np.float32) -> np.dtype[np.void]:
        """Return the record of a slot. `key`, `class` and `within` are of the token in it."""
        return np.dtype(
            [
                ("key", np.int64),  # equal for tokens that are alike after the same beginning
                ("class", np.int32),
                ("within", np.float32),  # log p_LM(token) - log p_LM(class)
                ("join", np.int32),
                ("class_log_probs", floats, (self.classes,)),
                ("class_entropies", floats, (self.classes,)),  # of the first piece, given its class
                ("features", floats, (self.model.width,)),  # of the text so far; 0 at the start
            ]
        )

    def score(self, sentences: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """Return each sentence's records, [words + 1]."""
        split = [self.model.split(words, self.conventions) for words in sentences]
        return self.score_pieces(split, [*map(self.ends.joins, split)])

    def score_pieces(
        self, sentences: Sequence[Pieces], joins: Sequence[Sequence[Join]]
    ) -> list[np.ndarray]:
        expected = self.model.expect(sentences, self._groups)
        for sentence, own in zip(sentences, expected, strict=True):
            self.model.note(sentence, own, self._group_kinds)
        return [*map(self._records, sentences, joins, expected)]

    def _records(self, pieces: Pieces, joins: Sequence[Join], expected: Expectations) -> np.ndarray:
        records, kinds = np.zeros(len(joins), self.dtype()), self.model.kinds
        records["join"], records["class_log_probs"] = joins, _IMPOSSIBLE
        row, last, inside = 0, -1, 0  # pieces read, the last of them, and tokens inside that
        for slot, (record, join) in enumerate(zip(records, joins, strict=True)):
            if slot:
                record["features"] = expected.features[row]
            weights = self._first_piece_weights(join, pieces, last, inside)
            if join == Join.INSIDE:
                record["class_log_probs"][-1] = 0
            else:
                class_masses = self._fill_classes(record, weights, expected, row)
            if slot == len(pieces.tokens):
                break

            token, within = pieces.tokens[slot], 0.0
            record["class"], inside = self.classes - 1, inside + 1
            for place, piece in enumerate(token):
                if place == 0:
                    record["class"] = self.piece_classes[piece]
                    share = weights[kinds[piece]] / class_masses[record["class"]]
                else:
                    share = self._going_on(last)[kinds[piece]]
                within += expected.log_probs[row] + math.log(share)
                row, last, inside = row + 1, piece, 0
            by_kind = sum_by(self._group_kinds, expected.masses[row], len(Kind))
            ending = self._endings(last, inside, by_kind)[joins[slot + 1]]
            record["within"] = within + math.log(max(ending, 1e-300))
            context = () if slot else tuple(pieces.context)
            record["key"] = hash((context, tuple(token), int(joins[slot + 1])))
        return records

    def _fill_classes(
        self, record: np.void, weights: Floats, expected: Expectations, row: int
    ) -> Floats:
        """Record p_LM of each class, and its entropy. Return the classes' weighted masses."""
        weight = weights[self._group_kinds]
        masses = weight * np.maximum(expected.masses[row], 1e-37)
        by_class = sum_by(self._group_classes, masses)
        record["class_log_probs"][:-1] = np.log(by_class / by_class.sum())
        terms = weight * expected.entropies[row] - masses * np.log(weight)
        entropies = sum_by(self._group_classes, terms) / by_class + np.log(by_class)
        record["class_entropies"][:-1] = np.maximum(entropies, 0)
        return by_class

    def _first_piece_weights(self, join: Join, pieces: Pieces, last: int, inside: int) -> Floats:
        """Return the share of each kind of piece that may begin the next token, [kinds]."""
        if join == Join.GLUED:
            weights = self.ends.glued(last, inside)
        elif join == Join.START and not self.model.begins_spaced(pieces):
            weights = 1.0 * ~ENDS_WORD
        else:
            weights = 1.0 * (np.arange(len(Kind)) == Kind.SPACE)
        result: Floats = np.maximum(weights, RULED_OUT)
        return result

    def _going_on(self, last: int) -> Floats:
        """Return the share of each kind of piece that continues the current token, [kinds]."""
        shares = np.where(ENDS_WORD, RULED_OUT, 1 - self.ends.glued(last, 0))
        result: Floats = (1 - self.ends.inside(last, 0)) * shares
        return result

    def _endings(self, last: int, inside: int, by_kind: Floats) -> Floats:
        """Return the probability that the token ends here, [joins], for each way of going on."""
        endings, further = np.zeros(len(Join)), self.ends.inside(last, inside)
        endings[Join.SPACED] = (1 - further) * by_kind[ENDS_WORD].sum()
        endings[Join.GLUED] = (1 - further) * by_kind @ self.ends.glued(last, inside)
        endings[Join.INSIDE] = further
        return endings

    def first_pieces(self, pieces: Pieces, join: Join, class_probs: Floats) -> Floats:
        """Return p(the next token's first piece), [pieces], given the probability of each class."""
        probs = self.model.next_pieces([pieces.context + pieces.own])[0]
        weights = self._first_piece_weights(join, pieces, *_last_piece(pieces))
        probs = np.maximum(probs, 1e-300) * weights[self.model.kinds]
        by_class = sum_by(self.piece_classes, probs)
        result: Floats = probs * (class_probs[:-1] / by_class)[self.piece_classes]
        return result

    def draw_token(
        self,
        pieces: Pieces,
        join: Join,
        class_probs: Floats,
        choose: Callable[[Floats], int],
    ) -> Join:
        """Sample a token, add it to `pieces`, and return how the one after it will join.

        Only what can be written as a token is drawn: no control characters, and no blank token.
        `choose` picks an index, given weights.
        """
        token: list[int] = []
        if join != Join.INSIDE:
            token.append(choose(self.first_pieces(pieces, join, class_probs) * self._writable))
        pieces.tokens.append(token)
        kinds = self.model.kinds
        while True:
            last, inside = _last_piece(pieces)
            probs = self.model.next_pieces([pieces.context + pieces.own])[0]
            endings = self._endings(last, inside, sum_by(kinds, probs, len(Kind)))
            endings[Join.INSIDE] *= len(self.model.texts[last].strip()) > inside + 1
            going_on = probs * self._going_on(last)[kinds] * self._writable * ~ENDS_WORD[kinds]
            if not token or len(token) >= _MOST_PIECES:
                going_on[:] = 0
            elif not self.model.decode(token).strip():
                endings[:] = 0
            choice = choose(np.concatenate([endings, going_on]))
            if choice < len(Join):
                return Join(choice)
            token.append(choice - len(Join))

    @cached_property
    def _writable(self) -> Booleans:
        texts = (text.removeprefix(" ") for text in self.model.texts)
        plain = np.array([text.isprintable() and " " not in text for text in texts])
        result: Booleans = plain & np.array([*map(bool, self.model.texts)])
        return result

    def to_json(self) -> dict[str, Any]:
        return {
            "fingerprint": self.model.fingerprint,
            "start": self.model.start,
            "piece_classes": self.piece_classes.tolist(),
            "token_ends": self.ends.to_json(),
        }

    @staticmethod
    def from_json(
        saved: Mapping[str, Any], model: CausalModel, conventions: Conventions
    ) -> "Backbone":
        model.check_is(saved["fingerprint"])
        model = model.starting_with(saved.get("start", model.named_marks[:1]))
        ends = TokenEnds.from_json(saved["token_ends"], model, conventions)
        return Backbone(model, conventions, np.array(saved["piece_classes"]), ends)


def learn_backbone(model: CausalModel, trees: Sequence[Tree], conventions: Conventions) -> Backbone:
    """Learn the pieces' classes, and where tokens end, from a treebank."""
    split = [model.split(tree.leaves(), conventions) for tree in trees]
    ends = TokenEnds(model, conventions, {})
    ends.learn(split)
    tagged = Counter(
        (token[0], tag)
        for tree, pieces in zip(trees, split, strict=True)
        for token, tag in zip(pieces.tokens, tree.tags(), strict=True)
        if token
    )
    return Backbone(model, conventions, classify_pieces(tagged, model.piece_vectors), ends)


def _last_piece(pieces: Pieces) -> tuple[int, int]:
    """Return a sentence's last piece, or -1, and how many further tokens lie inside it."""
    found = ((token[-1], k) for k, token in enumerate(reversed(pieces.tokens)) if token)
    return next(found, (-1, 0))

"""A frozen causal transformer from Hugging Face: its subword pieces, and what it expects next."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewise.backend.tensors import indices
from treewise.core.arrays import Booleans, Floats, Integers
from treewise.core.errors import ModelError
from treewise.pretrained.hub import not_causal, open_causal
from treewise.pretrained.natural_text import natural_text
from treewise.pretrained.once import notes
from treewise.text.conventions import Conventions

_LONGEST_WINDOW = 2048
_BATCH_PIECES = 512
_LAYERS = (1 / 2, 5 / 6)  # the shares of its depth at which a word's features are read
_wanted_rows: ContextVar[Tensor] = ContextVar("wanted_rows")


class Kind(IntEnum):
    """How a piece begins."""

    SPACE = 0
    BREAK = 1
    """Any other white space, or the end of the text. It ends a word, and never begins one."""
    LETTER = 2
    DIGIT = 3
    STOP = 4
    COMMA = 5
    APOSTROPHE = 6
    HYPHEN = 7
    OTHER = 8

    @staticmethod
    def of(text: str) -> "Kind":
        first = text[:1]
        if first.isspace():
            return Kind.SPACE if first == " " and not text[1:2].isspace() else Kind.BREAK
        if first.isalnum():
            return Kind.DIGIT if first.isdigit() else Kind.LETTER
        marks = {".": Kind.STOP, ",": Kind.COMMA, "'": Kind.APOSTROPHE, "-": Kind.HYPHEN}
        return marks.get(first, Kind.OTHER)


ENDS_WORD: Booleans = np.array([kind <= Kind.BREAK for kind in Kind])
"""[kinds] whether a piece of that kind shows that the displayed word before it has ended."""


@dataclass(frozen=True, slots=True)
class Pieces:
    """A sentence as the transformer reads it."""

    context: list[int]
    tokens: list[list[int]]
    """The pieces that begin in each token. Some have none, as the "not" of "cannot"."""

    @property
    def own(self) -> list[int]:
        return [piece for token in self.tokens for piece in token]


@dataclass(frozen=True, slots=True)
class Expectations:
    """What is expected before each piece of a sentence and after the last: [pieces + 1, ...]."""

    log_probs: Floats
    """Of the piece that does come next; 0 after the last."""
    masses: Floats
    """[..., groups] the total probability p of each group of pieces."""
    entropies: Floats
    """[..., groups] each group's sum of -p log p."""
    features: Floats
    """[..., width] the transformer's state."""


class CausalModel:
    """A model and its tokeniser. `role` is what messages call it."""

    def __init__(self, role: str, name: str, revision: str | None = None) -> None:
        opened = open_causal(role, name, revision)
        self.name, self.revision = name, opened.revision
        tokenizer, self._network = opened.tokenizer, opened.network.float().eval()
        self._network.requires_grad_(False)
        if not tokenizer.is_fast:
            raise ModelError(
                f"the {role} {name} has no tokenizer.json, which gives pieces' offsets"
            )
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # so that a typed <|endoftext|> is just text
        beginnings = (tokenizer.bos_token_id, tokenizer.eos_token_id)
        self._beginning = next((piece for piece in beginnings if piece is not None), -1)
        if self._beginning < 0:
            raise ModelError(f"the {role} {name} has no piece that marks the beginning of a text")
        self.unknown_piece: int | None = tokenizer.unk_token_id
        if self.unknown_piece in beginnings:  # GPT-2 names one, but never needs it
            self.unknown_piece = None

        config = self._network.config.get_text_config()
        positions = getattr(config, "max_position_embeddings", None) or _LONGEST_WINDOW
        self.window: int = min(positions, _LONGEST_WINDOW)
        self._layers = [max(1, round(share * config.num_hidden_layers)) for share in _LAYERS]
        self._network.get_output_embeddings().register_forward_pre_hook(_only_wanted_rows)

        # Two texts that differ only in their last piece must be expected to begin alike.
        probe = self._encode("Time flies.").ids[:1]
        log_probs, features = self._run([[self._beginning, *probe, k] for k in (0, 1)], [1, 4])
        if not torch.allclose(log_probs[0], log_probs[1], atol=1e-3):
            raise not_causal(role, name, "it reads later words too")
        self.width: int = features.shape[1]
        self.texts = self._piece_texts(log_probs.shape[1])
        """Each piece as it stands in running text, with any space before it."""
        self.kinds: Integers = np.array([*map(Kind.of, self.texts)])
        self.kinds[[piece for piece in beginnings if piece is not None]] = Kind.BREAK
        self.first_is_spaced = bool(self.kinds[probe[0]] == Kind.SPACE)
        """Whether the tokeniser puts a space before a text's first word, as SentencePiece does."""

    @cached_property
    def fingerprint(self) -> str:
        """A short name for its pieces and for a sample of every weight.

        A copy that was saved in half precision has the same one.
        """
        checksum = hashlib.sha256(ascii(self.texts).encode())
        for weight in self._network.parameters():
            sample = weight.flatten()[:: max(1, weight.numel() // 1000)]
            checksum.update(sample.half().cpu().numpy().tobytes())
        return checksum.hexdigest()[:16]

    def check_is(self, fingerprint: str) -> None:
        """Refuse a backbone other than the one that a generator was trained with."""
        if fingerprint != self.fingerprint:
            raise ModelError(
                f"the backbone {self.name} is not the one that this generator was trained with\n"
                "hint: restore that version of it, or train the generator again"
            )

    @property
    def piece_vectors(self) -> Tensor:
        vectors: Tensor = self._network.get_input_embeddings().weight
        return vectors[: len(self.texts)]

    def to(self, device: torch.device) -> None:
        if self._network.device != device:
            self._network.to(device)

    def split(self, words: Sequence[str], conventions: Conventions) -> Pieces:
        """Split a sentence's natural text, and give each piece to the token in which it begins."""
        text, ends = natural_text(words, conventions)
        encoding, groups = self._encode(text), [list[int]() for _ in ends]
        for piece, (start, _) in zip(encoding.ids, encoding.offsets, strict=True):
            groups[min(bisect_right(ends, start), len(words))].append(piece)
        if words and not groups[1]:  # the tokeniser dropped all of the first token's characters
            groups[1].append(self._encode("?").ids[0])
        return Pieces(groups[0], groups[1:])

    def by_text(self, probs: Floats) -> dict[str, float]:
        """Name a distribution over pieces by their texts, leaving out spaces and blank pieces."""
        named: dict[str, float] = {}
        for text, p in zip(map(str.strip, self.texts), probs.tolist(), strict=True):
            if text and "\ufffd" not in text:  # which stands for a part of a character
                named[text] = named.get(text, 0.0) + p
        return named

    def decode(self, pieces: Sequence[int]) -> str:
        """Return the text that some pieces add to a running text."""
        anchor = self._encode("a").ids
        text: str = self._tokenizer.decode([*anchor, *pieces])
        return text[len(self._tokenizer.decode(anchor)) :]

    @torch.no_grad()
    def expect(
        self, sentences: Sequence[Pieces], groups: Integers, features: bool = True
    ) -> list[Expectations]:
        """Read sentences. `groups`, [pieces], numbers the sets of pieces to give totals for."""
        count, owns = int(groups.max()) + 1, [sentence.own for sentence in sentences]
        widths = ((), (count,), (count,), (self.width if features else 0,))
        found = [
            Expectations(*(np.zeros((len(own) + 1, *width), np.float32) for width in widths))
            for own in owns
        ]
        texts = [s.context + own for s, own in zip(sentences, owns, strict=True)]
        firsts = [len(sentence.context) for sentence in sentences]
        for places, log_probs, states in self._read(texts, firsts):
            probs, group_of = log_probs.exp(), indices(groups, log_probs)
            following = [owns[k][row] if row < len(owns[k]) else -1 for k, row in places]
            chosen = indices(np.array(following), probs)[:, None]
            picked = log_probs.gather(1, chosen.clamp(min=0)).masked_fill(chosen < 0, 0)[:, 0]
            totals = probs.new_zeros((2, len(probs), count))
            totals[0].index_add_(1, group_of, probs)
            totals[1].index_add_(1, group_of, probs.mul_(log_probs.clamp_(min=-1e4)), alpha=-1)
            columns = (own.cpu().numpy() for own in (picked, *totals, states[:, : widths[3][0]]))
            for (k, row), *values in zip(places, *columns, strict=True):
                own = found[k]
                own.log_probs[row], own.masses[row], own.entropies[row], own.features[row] = values
        return found

    def expect_kinds(self, sentences: Sequence[Pieces]) -> list[Expectations]:
        """Return `expect`'s totals for each `Kind`, with no features."""
        noted = [(notes.get() or {}).get(self._key(sentence)) for sentence in sentences]
        unread = [sentence for sentence, own in zip(sentences, noted, strict=True) if not own]
        read = iter(self.expect(unread, self.kinds, features=False))
        return [own or next(read) for own in noted]

    def note(self, sentence: Pieces, expected: Expectations, kinds: Integers) -> None:
        """Keep what `expect` gave for groups of these `kinds`, if inside `reading_once`."""
        if (noted := notes.get()) is not None:
            masses, entropies = (
                np.stack([own[:, kinds == kind].sum(axis=1) for kind in Kind], axis=1)
                for own in (expected.masses, expected.entropies)
            )
            no_features = np.zeros((len(masses), 0))
            noted[self._key(sentence)] = Expectations(
                expected.log_probs, masses, entropies, no_features
            )

    def _key(self, sentence: Pieces) -> object:
        return self.fingerprint, tuple(sentence.context), tuple(sentence.own)

    @torch.no_grad()
    def next_pieces(self, texts: Sequence[list[int]]) -> Floats:
        """Return the probability of every piece after each text, [texts, pieces]."""
        found = np.zeros((len(texts), len(self.texts)))
        for places, log_probs, _ in self._read(texts, [*map(len, texts)]):
            found[[k for k, _ in places]] = log_probs.exp().cpu().numpy()
        return found

    def _read(
        self, texts: Sequence[list[int]], firsts: Sequence[int]
    ) -> Iterator[tuple[list[tuple[int, int]], Tensor, Tensor]]:
        """Yield batches of results, for each text from after `first` pieces to after them all.

        A batch is a (text, row) for each result, then log-probabilities and features. A long text
        is read in windows that overlap by half. They are placed from the text's beginning, so later
        pieces change nothing, and a window that is the beginning of another is not read twice.
        """
        size = self.window - 1  # the mark of a beginning takes one position
        stride, windows = max(1, size // 2), list[tuple[list[int], int, int, int]]()
        for number, (text, first) in enumerate(zip(texts, firsts, strict=True)):
            at = first
            while at <= len(text):
                start = max(0, -((size - at) // stride)) * stride
                pieces = text[start : start + size]
                windows.append((pieces, number, at - start, start - first))
                at = start + len(pieces) + 1

        runs: list[tuple[list[int], list[tuple[int, int, int]]]] = []
        for pieces, number, lowest, offset in sorted(windows, reverse=True):
            wanted = [(at, number, at + offset) for at in range(lowest, len(pieces) + 1)]
            shares = runs and runs[-1][0][: len(pieces)] == pieces
            if shares and len(runs[-1][1]) + len(wanted) <= 2 * self.window:
                runs[-1][1].extend(wanted)
            else:
                runs.append((pieces, wanted))

        runs.sort(key=lambda run: len(run[0]))
        while runs:
            length = len(runs[-1][0]) + 1
            batch, room = [runs.pop()], _BATCH_PIECES
            while runs and (room := room - max(length, len(batch[-1][1]))) >= length:
                batch.append(runs.pop())
            # Padding comes after a text, where a causal model cannot see it.
            padded = [([self._beginning, *own] + [0] * length)[:length] for own, _ in batch]
            rows = [k * length + at for k, (_, own) in enumerate(batch) for at, _, _ in own]
            places = [(number, row) for _, own in batch for _, number, row in own]
            yield places, *self._run(padded, rows)

    def _run(self, texts: list[list[int]], rows: list[int]) -> tuple[Tensor, Tensor]:
        """Return log-probabilities and features at some positions of the flattened batch."""
        ids = torch.tensor(texts, device=self._network.device)
        _wanted_rows.set(wanted := torch.tensor(rows, device=ids.device))
        output = self._network(
            input_ids=ids,
            attention_mask=torch.ones_like(ids),
            output_hidden_states=True,
            use_cache=False,
        )
        layers = (output.hidden_states[k].flatten(0, 1)[wanted] for k in self._layers)
        features = [functional.layer_norm(layer, layer.shape[1:]) for layer in layers]
        return output.logits[0].log_softmax(dim=1), torch.cat(features, dim=1)

    def _encode(self, text: str) -> Any:
        return self._tokenizer.encode(text, add_special_tokens=False)

    def _piece_texts(self, count: int) -> list[str]:
        anchor = self._encode("a").ids
        skipped = len(self._tokenizer.decode(anchor))
        texts = self._tokenizer.decode_batch([[*anchor, piece] for piece in range(count)])
        return [text[skipped:] for text in texts]


def _only_wanted_rows(_: object, inputs: tuple[Tensor]) -> tuple[Tensor]:
    """Spare the output layer, a third of the work, the positions of context and padding."""
    return (inputs[0].flatten(0, 1)[_wanted_rows.get()][None],)

"""A frozen causal transformer from Hugging Face: its subword pieces, and what it expects next."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from copy import copy
from enum import IntEnum
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from treewise.backend.tensors import indices
from treewise.core.arrays import Booleans, Floats, Integers
from treewise.core.errors import ModelError
from treewise.pretrained.hub import not_causal, open_causal
from treewise.pretrained.once import notes, read_or_recall
from treewise.pretrained.pieces import Pieces, Splitter
from treewise.pretrained.start import default_start, named_start
from treewise.pretrained.windows import Windows
from treewise.text.conventions import Conventions

_LONGEST_WINDOW = 2048
_BATCH_PIECES = 512
_LAYERS = (1 / 2, 5 / 6)  # the shares of its depth at which a word's features are read
_wanted_rows: ContextVar[Tensor] = ContextVar("wanted_rows")
_FUSED = re.compile(r"( ?\S+) *[\n\r]\s*")

_Window = tuple[tuple[int, ...], int]
"""A window's pieces, with the one after it if there is one; and the first row that is wanted."""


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


class Expectations(NamedTuple):
    """What is expected before each piece of a sentence and after the last: [pieces + 1, ...]."""

    log_probs: Floats
    """Of the piece that does come next."""
    fused: Floats
    """The probability of that piece's text and a line break, where one piece holds both."""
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
        start = default_start(tokenizer)  # first, as calling it undoes the settings below
        self._wrapper, self._tokenizer = tokenizer, tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # so that a typed <|endoftext|> is just text
        marks = (tokenizer.bos_token_id, tokenizer.eos_token_id)
        self.named_marks = [piece for piece in marks if piece is not None]
        """What the tokeniser calls the beginning and the end of a text. A generator that has
        not recorded its start token was trained with the first."""

        config = self._network.config.get_text_config()
        positions = getattr(config, "max_position_embeddings", None) or _LONGEST_WINDOW
        self.window: int = min(positions, _LONGEST_WINDOW)
        self._layers = [max(1, round(share * config.num_hidden_layers)) for share in _LAYERS]
        self._network.get_output_embeddings().register_forward_pre_hook(_only_wanted_rows)

        # Two texts that differ only in their last piece must be expected to begin alike.
        probe = self._encode("Time flies.").ids[:1]
        log_probs, features = self._run([[0, *probe, k] for k in (0, 1)], [1, 4])
        if not torch.allclose(log_probs[0], log_probs[1], atol=1e-3):
            raise not_causal(role, name, "it reads later words too")
        self.width: int = features.shape[1]
        self.texts = self._piece_texts(log_probs.shape[1])
        """Each piece as it stands in running text, with any space before it."""
        self.first_is_spaced = Kind.of(self.texts[probe[0]]) == Kind.SPACE
        """Whether the tokeniser puts a space before a text's first word, as SentencePiece does."""
        self._set_start(start)

    def _set_start(self, start: list[int]) -> None:
        self.start = start
        """The pieces after which a text is read."""
        special = self._tokenizer.get_added_tokens_decoder()
        marks = self.named_marks or [*filter(None, [self._wrapper.sep_token_id])]
        marks = [*marks, *(piece for piece in start if piece in special)]
        self.kinds: Integers = np.array([*map(Kind.of, self.texts)])
        self.kinds[marks] = Kind.BREAK
        unknown = self._wrapper.unk_token_id  # GPT-2 names one, but never needs it
        self.unknown_piece: int | None = None if unknown in marks else unknown
        if self.unknown_piece is not None:  # BERT's stands for a whole word
            pair = [*self._encode("a").ids, unknown]
            if " " in self._tokenizer.decode(pair, skip_special_tokens=False).strip():
                self.kinds[unknown] = Kind.SPACE
        self._windows = Windows(self.window - len(start))
        self._splitter = Splitter(self._encode, ENDS_WORD[self.kinds], self._windows)
        self._identity = object()

    def starting_with(self, start: str | list[int]) -> "CausalModel":
        """Return this model, reading texts after another token or other pieces."""
        pieces = named_start(self._wrapper, start, self.name) if isinstance(start, str) else start
        if pieces == self.start:
            return self
        other = copy(self)
        other._set_start(pieces)
        return other

    @property
    def start_token(self) -> str:
        return "".join(map(self._tokenizer.id_to_token, self.start))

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
        return self._splitter.split(words, conventions)

    def begins_spaced(self, sentence: Pieces) -> bool:
        """Return whether a sentence's first piece is to have a space."""
        return sentence.spaced_before if sentence.context else self.first_is_spaced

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

    def expect(
        self, sentences: Sequence[Pieces], groups: Integers, features: bool = True
    ) -> list[Expectations]:
        """Read sentences. `groups`, [pieces], numbers the sets of pieces to give totals for.

        Each window is read once, for all the sentences of its passage that lie in it.
        """
        parts = [[*self._parts(sentence)] for sentence in sentences]
        wanted = [*dict.fromkeys(window for own in parts for window, _ in own)]
        pairs = [*zip(sentences, parts, strict=True)]
        starts = {(own[0][0], own[0][1].start) for sentence, own in pairs if sentence.context}
        ends = {(own[-1][0], own[-1][1].stop - 1) for sentence, own in pairs if sentence.after}
        shared = {window for window, _ in starts ^ ends}  # with a sentence that is not among these
        reader = self._identity, hash(groups.tobytes()), features
        found = read_or_recall(reader, wanted, partial(self._expect, groups, features), shared)
        columns = (
            zip(*([column[rows] for column in found[window]] for window, rows in own), strict=True)
            for own in parts
        )
        return [Expectations(*map(np.concatenate, own)) for own in columns]

    def _parts(self, sentence: Pieces) -> Iterator[tuple[_Window, slice]]:
        """Yield a sentence's windows, each with which of its results are the sentence's."""
        own, first = sentence.own, len(sentence.context)
        text = (*sentence.context, *own, *sentence.after)
        for start, low, end in self._windows.covering(first, first + len(own)):
            lowest = first - sentence.shared if low == first else low
            window = text[start : start + self._windows.size + 1], lowest - start
            yield window, slice(low - lowest, end - lowest)

    def _count_rows(self, window: _Window) -> int:
        return min(len(window[0]), self._windows.size) + 1 - window[1]

    @torch.no_grad()
    def _expect(
        self, groups: Integers, features: bool, windows: list[_Window]
    ) -> list[Expectations]:
        count, width = int(groups.max()) + 1, self.width if features else 0
        shapes = ((), (), (count,), (count,), (width,))
        found = [
            Expectations(*(np.zeros((rows, *shape), np.float32) for shape in shapes))
            for rows in map(self._count_rows, windows)
        ]
        for places, log_probs, states in self._read(windows):
            probs, group_of = log_probs.exp(), indices(groups, log_probs)
            following = [(windows[k][0][at : at + 1] or (0,))[0] for k, at in places]
            picked = log_probs.gather(1, indices(np.array(following), probs)[:, None])[:, 0]
            fused = torch.zeros_like(picked)
            for row, piece in enumerate(following):
                if with_break := self._fused.get(self.texts[piece]):
                    fused[row] = probs[row, with_break].sum()
            totals = probs.new_zeros((2, len(probs), count))
            totals[0].index_add_(1, group_of, probs)
            totals[1].index_add_(1, group_of, probs.mul_(log_probs.clamp_(min=-1e4)), alpha=-1)
            columns = (own.cpu().numpy() for own in (picked, fused, *totals, states[:, :width]))
            for (k, at), *values in zip(places, *columns, strict=True):
                for column, value in zip(found[k], values, strict=True):
                    column[at - windows[k][1]] = value
        return found

    @cached_property
    def _fused(self) -> dict[str, list[int]]:
        """For a text such as ".", the pieces that hold it and then a line break."""
        pieces = defaultdict[str, list[int]](list)
        for piece, text in enumerate(self.texts):
            if match := _FUSED.fullmatch(text):
                pieces[match[1]].append(piece)
        return pieces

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
            noted[self._key(sentence)] = expected._replace(
                masses=masses, entropies=entropies, features=no_features
            )

    def _key(self, sentence: Pieces) -> object:
        return self.fingerprint, tuple(self.start), tuple(sentence.context), tuple(sentence.own)

    @torch.no_grad()
    def next_pieces(self, texts: Sequence[list[int]]) -> Floats:
        """Return the probability of every piece after each text, [texts, pieces]."""
        found = np.zeros((len(texts), len(self.texts)))
        tails = [tuple(text[self._windows.predicting(len(text))[0] :]) for text in texts]
        for places, log_probs, _ in self._read([(tail, len(tail)) for tail in tails]):
            found[[k for k, _ in places]] = log_probs.exp().cpu().numpy()
        return found

    def _read(
        self, windows: Sequence[_Window]
    ) -> Iterator[tuple[list[tuple[int, int]], Tensor, Tensor]]:
        """Yield batches of results: a (window, row) for each, then log-probabilities and features.

        A window that is the beginning of another is not read twice.
        """
        if not self.start:
            raise ModelError(
                f"{self.name} has no token that marks the beginning of a text\n"
                "hint: name one with --start-token (start_token=)"
            )
        runs: list[tuple[tuple[int, ...], list[tuple[int, int]]]] = []
        for number in sorted(range(len(windows)), key=windows.__getitem__, reverse=True):
            pieces, lowest = windows[number][0][: self._windows.size], windows[number][1]
            wanted = [(number, at) for at in range(lowest, len(pieces) + 1)]
            shares = runs and runs[-1][0][: len(pieces)] == pieces
            if shares and len(runs[-1][1]) + len(wanted) <= 2 * self.window:
                runs[-1][1].extend(wanted)
            else:
                runs.append((pieces, wanted))

        runs.sort(key=lambda run: len(run[0]))
        while runs:
            length = len(runs[-1][0]) + len(self.start)
            batch, room = [runs.pop()], _BATCH_PIECES
            while runs and (room := room - max(length, len(batch[-1][1]))) >= length:
                batch.append(runs.pop())
            # Padding comes after a text, where a causal model cannot see it.
            padded = [([*self.start, *own] + [0] * length)[:length] for own, _ in batch]
            lead = len(self.start) - 1
            rows = [k * length + lead + at for k, (_, own) in enumerate(batch) for _, at in own]
            places = [place for _, own in batch for place in own]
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

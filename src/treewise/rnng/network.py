"""The RNNG's weights, and the probability of known trees."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from treewise.backend import threads
from treewise.backend.pointwise import dropout, tanh
from treewise.backend.products import Linear
from treewise.backend.tensors import indices, take, to_device
from treewise.core.arrays import Booleans, Integers
from treewise.core.settings import from_mapping
from treewise.layers.lstm import LSTM
from treewise.lexicon.piece_speller import PieceSpeller
from treewise.lexicon.vocabulary import Vocabulary
from treewise.lexicon.words import ClassSoftmax, WordEmbedding
from treewise.pretrained.bert import Bert, is_plain_bert
from treewise.pretrained.encoder import PretrainedEncoder
from treewise.pretrained.hub import open_encoder
from treewise.pretrained.piece_encoder import PieceEncoder
from treewise.rnng.architecture import Architecture
from treewise.rnng.batch import Batch
from treewise.rnng.composition import BiLSTMComposition
from treewise.rnng.graph import Graph
from treewise.rnng.look_ahead import LookAhead
from treewise.rnng.reader import READERS, EncodedWords
from treewise.rnng.unopened import UnopenedPhrases
from treewise.store.parts import StoredPart, load_part, restore_network
from treewise.transitions.rules import SHIFT, START, State
from treewise.transitions.systems import SYSTEMS


class RNNG(nn.Module):
    """A parser with a tagger head, or a generator with a class-factored word softmax.

    Both choose the next action by a softmax, over the legal actions, of the state
    u = tanh(W [stack; history; words] + c). `bert` describes a standalone encoder that is trained
    already; without it, the encoder is opened by name.
    """

    hidden_modules = (
        "reader", "to_item_and_context", "stack", "history", "composition", "state",
        "speller.lstm", "speller.to_stem",
    )  # fmt: skip

    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        tags: Sequence[str] = (),
        bert: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        a = self.architecture = architecture
        self.vocabulary, self.tags = vocabulary, tuple(tags)
        self.transitions = SYSTEMS[a.transitions](labels, a.max_open, a.max_unary)

        self._add_reader()
        if a.encoder:
            self._add_encoder(a.encoder, bert)
        self.label_vectors = nn.Parameter(torch.randn(1 + len(labels), a.hidden) * 0.3)
        self.composition = BiLSTMComposition(a.hidden)
        self.stack = LSTM(a.hidden, a.hidden, a.layers, a.dropout, a.weight_dropout)
        if a.history:
            actions = self.transitions.count - START
            self.action_vectors = nn.Parameter(torch.randn(actions, a.hidden) * 0.3)
            self.history = LSTM(a.hidden, a.hidden, a.layers, a.dropout, a.weight_dropout)
        self.state = Linear(a.hidden * (2 if a.history else 1), a.state_size)
        self.actions = Linear(a.state_size, self.transitions.count)
        self._add_word_head()
        if a.generative and self.transitions.opens_late:
            self.unopened = UnopenedPhrases(a.state_size)
        if a.look_ahead:
            self.look_ahead = LookAhead(a.state_size, self.transitions.count, self.next_tags)

    def _add_reader(self) -> None:
        a = self.architecture
        self.embedding = WordEmbedding(self.vocabulary, a.hidden, a.word_dropout)
        self.reader = READERS[a.reader](a)

    def _add_encoder(self, name: str, bert: Mapping[str, Any] | None) -> None:
        a, form = self.architecture, self.vocabulary.conventions.form
        self.encoder: PieceEncoder
        opened = None
        if a.standalone and not bert:
            opened = open_encoder(name, a.revision, a.encoder_layers, 1)
        if bert:
            self.encoder = Bert(bert, form, a.revision)
        elif opened and is_plain_bert(opened):
            self.encoder = Bert.copied_from(opened, form)
        else:
            self.encoder = PretrainedEncoder(
                name, a.encoder_layers, a.fine_tune, form, a.revision, a.adapters, opened
            )
        self.architecture = replace(a, revision=self.encoder.revision, standalone=bool(self.bert))
        self.from_encoder = Linear(self.encoder.width, self.reader.width)
        self.from_encoder.tuning = {"weight": (0.3, 0.05)}  # type: ignore[assignment]

    def _add_word_head(self) -> None:
        if self.architecture.generative:
            self.words = ClassSoftmax(self.vocabulary, self.architecture.hidden)
            if self.vocabulary.features == "pieces":
                a = self.architecture
                self.speller = PieceSpeller(self.vocabulary, a.hidden, a.dropout)
        else:
            self.tagger = Linear(self.reader.width, len(self.tags))

    @property
    def labels(self) -> Sequence[str]:
        return self.transitions.labels

    @property
    def next_tags(self) -> int:
        """How many tags a generator's search tells apart."""
        return len(self.words.tags)

    @property
    def bert(self) -> Mapping[str, Any] | None:
        """The description of a standalone encoder, if there is one."""
        encoder = getattr(self, "encoder", None)
        return encoder.description if isinstance(encoder, Bert) else None

    @property
    def workers(self) -> int:
        """How many batches to work on at once. A Hugging Face model takes one at a time."""
        hub = self.architecture.needs_hub
        return 1 if hub else threads.count_workers(self.label_vectors.device)

    def look_up(self, words: Sequence[str]) -> Integers:
        """Return [words + 1, features + 1]: the entries to read, and then the one to predict."""
        predicted = self.vocabulary.word_ids(words) if self.architecture.generative else 0
        features = self.vocabulary.encode(words)
        return np.column_stack([features, np.broadcast_to(np.int32(predicted), len(features))])

    def read(
        self, sentences: Sequence[Sequence[str]], entries: Sequence[Integers] | None = None
    ) -> EncodedWords:
        """Encode the words of sentences. `entries` saves calling `look_up` on each one again."""
        entries = entries or [*map(self.look_up, sentences)]
        joined = np.concatenate(entries)
        embedded = self.embedding(joined[:, :-1])
        if self.architecture.encoder:
            pretrained = self.from_encoder(self._dropout(self.encoder(sentences)))
            embedded = torch.cat([embedded, pretrained], dim=1)
        encoded: EncodedWords = self.reader(self._dropout(embedded), np.array([*map(len, entries)]))
        if not self.architecture.generative:
            return encoded
        return replace(encoded, entries=joined)

    def tree_log_probs(self, encoded: EncodedWords, graphs: Sequence[Graph]) -> Tensor:
        """Return log q(tree | words) or log p(words, tree) of every tree in `graphs`, [trees].

        The spelling of unknown words is not counted.
        """
        batch = Batch(graphs, len(self.label_vectors))
        return self.path_log_probs(encoded, batch, self.states(encoded, batch))

    def states(self, encoded: EncodedWords, batch: Batch) -> Tensor:
        """Return u in every state of a batch, [states, state]."""
        leaves = torch.cat([self.label_vectors, encoded.items])
        items = torch.cat([leaves, self._dropout(self.composition(leaves, batch.composition))])
        summary = self.stack(items, batch.stack, batch.items)
        if self.architecture.history:
            history = self.history(self.action_vectors, batch.history(), batch.state.action - START)
            summary = torch.cat([summary, history], dim=1)
        affine = self.state(self._dropout(summary))
        return self.add_words(affine, encoded, batch.slots, batch.opening_slots)

    def path_log_probs(self, encoded: EncodedWords, batch: Batch, states: Tensor) -> Tensor:
        """Add up the log-probabilities of each tree's actions and words, [trees]."""
        log_probs = over_legal(self.actions(states), self.legal(batch.state, batch.words_remain))
        chosen = batch.choice_states * self.transitions.count + batch.choice_actions
        scores = take(log_probs.flatten(), chosen)
        if self.architecture.generative:
            generating = np.flatnonzero(batch.choice_actions == SHIFT)
            rows = batch.choice_states[generating]
            words = self.word_log_probs(
                self._dropout(take(states, rows)), encoded, batch.slots[rows]
            )
            scores = scores.index_add(0, indices(generating, scores), words)
        trees = indices(batch.path_trees, scores)
        return scores.new_zeros(batch.trees).index_add(0, trees, take(scores, batch.path_choices))

    def word_log_probs(self, states: Tensor, encoded: EncodedWords, slots: Integers) -> Tensor:
        """Return a generator's log p(the slot's word | u, GEN), [rows]."""
        assert encoded.entries is not None
        result: Tensor = self.words(states, encoded.entries[slots, -1], self.embedding.weight)
        return result

    def word_tags(self, encoded: EncodedWords, slots: Integers) -> Integers:
        """Return which of `next_tags` the word in each slot has."""
        assert encoded.entries is not None
        tags: Integers = self.words.class_tags[self.words.class_of[encoded.entries[slots, -1]]]
        return tags

    def spelling_log_probs(self, words: Sequence[str]) -> Tensor:
        """Return log p(word | its unknown-word type) by the `PieceSpeller`, [words]."""
        cuts = [*map(self.vocabulary.cut, words)]
        result: Tensor = self.speller(cuts, self.embedding.weight, self.words)
        return result

    def add_words(
        self, affine: Tensor, encoded: EncodedWords, slots: Integers, opening_slots: Integers
    ) -> Tensor:
        """Finish u, [rows, state], from the stack's and history's share of it."""
        if encoded.context is not None:
            affine = affine + take(encoded.context, slots)
        if encoded.opening is not None:
            affine = affine + take(encoded.opening, opening_slots)
        return tanh(affine)

    def legal(self, state: State, words_remain: Booleans | None) -> Booleans:
        """Return which actions are legal in each of many states, [states, actions].

        A generator never looks at `words_remain`: it must not know the sentence's length.
        """
        return self.transitions.legal(state, None if self.architecture.generative else words_remain)

    def _dropout(self, x: Tensor) -> Tensor:
        return dropout(x, self.architecture.dropout, self.training)

    def to_part(self, card: dict[str, Any]) -> StoredPart:
        """Return what is saved of this network."""
        settings = {"architecture": asdict(self.architecture)}
        words = self.vocabulary.to_json()
        symbols = {"labels": self.transitions.labels, "tags": self.tags, "words": words}
        symbols |= {"bert": self.bert} if self.bert else {}
        return StoredPart(settings, symbols, self.state_dict(), card)

    @staticmethod
    def shaped_for(part: StoredPart) -> "RNNG":
        """Return a network into which a saved part's weights fit."""
        words, labels, tags = (part.vocabulary[key] for key in ("words", "labels", "tags"))
        architecture = from_mapping(Architecture, part.settings["architecture"])
        bert = part.vocabulary.get("bert")
        return RNNG(architecture, Vocabulary.from_json(words), labels, tags, bert)

    @staticmethod
    def load(folder: Path, device: torch.device) -> "RNNG":
        """Load a saved part, ready for inference."""
        return restore_network(folder, load_part(folder), device, RNNG.shaped_for)


def over_legal(logits: Tensor, legal: Booleans) -> Tensor:
    """Return the log-softmax of [rows, actions] over the actions legal in each row."""
    return logits.masked_fill(to_device(~legal, logits), -torch.inf).log_softmax(dim=1)

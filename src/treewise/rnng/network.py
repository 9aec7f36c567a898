"""The RNNG's weights, and the probability of known trees."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from treewise.core.settings import from_mapping
from treewise.nn import workers
from treewise.nn.levels import Integers, beside, indices, take
from treewise.nn.lstm import LSTM
from treewise.nn.parts import StoredPart, load_network
from treewise.nn.pointwise import dropout, tanh
from treewise.nn.pretrained import PretrainedEncoder
from treewise.nn.products import Linear
from treewise.nn.vocabulary import Vocabulary
from treewise.nn.words import ClassSoftmax, WordEmbedding
from treewise.rnng.architecture import Architecture
from treewise.rnng.composition import Composition
from treewise.rnng.graph import START, Batch, Graph
from treewise.rnng.reader import READERS, Reading
from treewise.trees.actions import FIRST_NT, SHIFT, Transitions

Column = Any
"""[rows] numbers or truth values, as a NumPy array or as a tensor on the network's device."""


class RNNG(nn.Module):
    """A parser with a tagger head, or a generator with a class-factored word softmax.

    Both choose the next action by a softmax, over the legal actions, of the state
    u = tanh(W [stack; history; words] + c).
    """

    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        tags: Sequence[str] = (),
    ) -> None:
        super().__init__()
        a = self.architecture = architecture
        self.vocabulary, self.tags = vocabulary, tuple(tags)
        self.transitions = Transitions(labels, a.max_open)

        self.embedding = WordEmbedding(vocabulary, a.hidden, a.word_dropout)
        self.reader = READERS[a.reader](a)
        if a.encoder:
            form = vocabulary.conventions.form
            self.encoder = PretrainedEncoder(a.encoder, a.encoder_layers, a.fine_tune, form)
            self.from_encoder = Linear(self.encoder.width, self.reader.width)
            self.from_encoder.tuning = {"weight": (0.3, 0.05)}  # type: ignore[assignment]
        self.label_vectors = nn.Parameter(torch.randn(1 + len(labels), a.hidden) * 0.3)
        self.composition = Composition(a.hidden)
        self.stack = LSTM(a.hidden, a.hidden, a.layers, a.dropout, a.weight_dropout)
        if a.history:
            actions = self.transitions.count - START
            self.action_vectors = nn.Parameter(torch.randn(actions, a.hidden) * 0.3)
            self.history = LSTM(a.hidden, a.hidden, a.layers, a.dropout, a.weight_dropout)
        self.state = Linear(a.hidden * (2 if a.history else 1), a.state_size)
        self.actions = Linear(a.state_size, self.transitions.count)
        if a.generative:
            self.words = ClassSoftmax(vocabulary, a.hidden)
        else:
            self.tagger = Linear(self.reader.width, len(self.tags))

    @property
    def workers(self) -> int:
        """How many batches to work on at once. An encoder's large products use every thread."""
        return 1 if self.architecture.encoder else workers.count(self.label_vectors.device)

    def read(
        self, sentences: Sequence[Sequence[str]], features: Sequence[Integers] | None = None
    ) -> Reading:
        """Read sentences. `features` saves asking `Vocabulary.encode` for each one again."""
        features = features or [*map(self.vocabulary.encode, sentences)]
        embedded = self.embedding(np.concatenate(features))
        if self.architecture.encoder:
            encoded = self.from_encoder(self._dropout(self.encoder(sentences)))
            embedded = torch.cat([embedded, encoded], dim=1)
        lengths = np.array([len(sentence) for sentence in features])
        result: Reading = self.reader(self._dropout(embedded), lengths)
        return result

    def tree_log_probs(
        self, reading: Reading, graphs: Sequence[Graph], word_ids: Integers | None = None
    ) -> Tensor:
        """Return log q(tree | words) or log p(words, tree) of every tree in `graphs`, [trees].

        A generator needs `word_ids`, the entry to predict in each slot. Spelling is not counted.
        """
        batch = Batch(graphs, len(self.label_vectors))
        leaves = torch.cat([self.label_vectors, reading.items])
        items = torch.cat([leaves, self._dropout(self.composition(leaves, batch.composition))])
        summary = self.stack(items, batch.stack, batch.items)
        if self.architecture.history:
            history = self.history(self.action_vectors, batch.history(), batch.last_actions - START)
            summary = torch.cat([summary, history], dim=1)
        affine = self.state(self._dropout(summary))
        states = self.add_words(affine, reading, batch.slots, batch.opening_slots)

        logits = self.actions(states)
        log_probs = self.over_legal(logits, batch.open, batch.top_is_open, batch.words_remain)
        chosen = batch.choice_states * self.transitions.count + batch.choice_actions
        scores = take(log_probs.flatten(), chosen)
        if self.architecture.generative:
            assert word_ids is not None
            generating = np.flatnonzero(batch.choice_actions == SHIFT)
            rows = batch.choice_states[generating]
            words = self.word_log_probs(take(states, rows), word_ids[batch.slots[rows]])
            scores = scores.index_add(0, indices(generating, scores), words)
        trees = indices(batch.path_trees, scores)
        return scores.new_zeros(batch.trees).index_add(0, trees, take(scores, batch.path_choices))

    def add_words(
        self, affine: Tensor, reading: Reading, slots: Column, opening_slots: Column
    ) -> Tensor:
        """Finish u, [rows, state], from the stack's and history's share of it."""
        if reading.context is not None:
            affine = affine + take(reading.context, slots)
        if reading.opening is not None:
            affine = affine + take(reading.opening, opening_slots)
        return tanh(affine)

    def over_legal(
        self, logits: Tensor, open_phrases: Column, top_is_open: Column, words_remain: Column
    ) -> Tensor:
        """Return the log-softmax of [rows, actions] over the actions legal in each row.

        A generator never looks at `words_remain`: it must not know the sentence's length.
        """
        no_word, no_reduce = top_is_open & False, top_is_open
        no_phrase = open_phrases >= self.transitions.max_open
        if not self.architecture.generative:
            no_word, no_phrase = ~words_remain, no_phrase | ~words_remain
            no_reduce = no_reduce | (open_phrases < 2) & words_remain
        shift, reduce, opening = (
            beside(own, logits)[:, None] for own in (no_word, no_reduce, no_phrase)
        )
        illegal = torch.cat([shift, reduce, opening.expand(-1, logits.shape[1] - FIRST_NT)], dim=1)
        return logits.masked_fill(illegal, -torch.inf).log_softmax(dim=1)

    def word_log_probs(self, states: Tensor, word_ids: Integers) -> Tensor:
        """Return a generator's log p(entry | u, GEN), [rows]."""
        result: Tensor = self.words(self._dropout(states), word_ids, self.embedding.weight)
        return result

    def _dropout(self, x: Tensor) -> Tensor:
        return dropout(x, self.architecture.dropout, self.training)

    def to_part(self, card: dict[str, Any]) -> StoredPart:
        """Return what is saved of this network."""
        settings = {"architecture": asdict(self.architecture)}
        words = self.vocabulary.to_json()
        symbols = {"labels": self.transitions.labels, "tags": self.tags, "words": words}
        return StoredPart(settings, symbols, self.state_dict(), card)

    @staticmethod
    def load(folder: Path, device: torch.device) -> "RNNG":
        """Load a saved part, ready for inference."""

        def build(part: StoredPart) -> RNNG:
            words, labels, tags = (part.vocabulary[key] for key in ("words", "labels", "tags"))
            architecture = from_mapping(Architecture, part.settings["architecture"])
            return RNNG(architecture, Vocabulary.from_json(words), labels, tags)

        return load_network(folder, device, build)

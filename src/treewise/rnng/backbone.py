"""A generator that reads and predicts words through a frozen causal transformer.

The transformer stands where the paper has its word LSTM, and runs once a word whatever the beam. It
knows the words, and each analysis says which class of word it expects:

    p(c | u) = softmax(V u + a log p_LM(c | text so far))

V begins at 0 and a at 1, so training starts from the transformer's own predictions.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from treewise.backend.pointwise import tanh
from treewise.backend.products import Linear
from treewise.backend.tensors import indices, take, to_device
from treewise.core.arrays import Floats, Integers
from treewise.core.settings import from_mapping
from treewise.lexicon.vocabulary import Vocabulary
from treewise.pretrained.backbone import Backbone
from treewise.pretrained.backbone_cache import BackboneCache
from treewise.pretrained.causal import CausalModel
from treewise.pretrained.token_ends import Join
from treewise.rnng.architecture import Architecture
from treewise.rnng.network import RNNG
from treewise.rnng.reader import EncodedWords
from treewise.store.parts import StoredPart


class BackboneRNNG(RNNG):
    """The transformer is no part of this module's weights, so is neither trained nor saved.

    The vocabulary gives only the conventions, and each word's frequency and commonest tag.
    """

    def __init__(
        self,
        architecture: Architecture,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        backbone: Backbone,
    ) -> None:
        self.backbone = backbone
        self.cache: BackboneCache | None = None
        """In training, where the transformer's outputs are read from."""
        super().__init__(
            replace(architecture, revision=backbone.model.revision), vocabulary, labels
        )
        # With the weights, so that a checkpoint has it too.
        self.backbone_fingerprint: Tensor
        name = torch.tensor([*bytes.fromhex(backbone.model.fingerprint)], dtype=torch.uint8)
        self.register_buffer("backbone_fingerprint", name)
        self.register_load_state_dict_pre_hook(BackboneRNNG._check_same)  # type: ignore[no-untyped-call]

    def _check_same(self, saved: dict[str, Tensor], *_: object) -> None:
        self.backbone.model.check_is(bytes(saved["backbone_fingerprint"].tolist()).hex())

    def _add_reader(self) -> None:
        a = self.architecture
        self.from_backbone = Linear(self.backbone.model.width, a.reader_hidden)
        self.from_backbone.tuning = {"weight": (0.3, 0.05)}  # type: ignore[assignment]
        self.join_vectors = nn.Parameter(torch.randn(len(Join), a.reader_hidden) * 0.3)
        self.to_item_and_context = Linear(a.reader_hidden, a.hidden + a.state_size)

    def _add_word_head(self) -> None:
        self.classes = Linear(self.architecture.state_size, self.backbone.classes, bias=False)
        nn.init.zeros_(self.classes.weight)
        self.classes.tuning = {"weight": (0.3, 0.05)}  # type: ignore[assignment]
        self.backbone_share = nn.Parameter(torch.ones(1))

    @property
    def next_tags(self) -> int:
        return self.backbone.classes

    def word_tags(self, encoded: EncodedWords, slots: Integers) -> Integers:
        assert encoded.scores is not None
        classes: Integers = encoded.scores["class"][slots].astype(np.int64)
        return classes

    def look_up(self, words: Sequence[str]) -> Integers:
        return np.zeros(0, dtype=int)  # the transformer's outputs are too large to keep in memory

    def read(
        self, sentences: Sequence[Sequence[str]], entries: Sequence[Integers] | None = None
    ) -> EncodedWords:
        if self.cache:
            return self.encode(np.concatenate([*map(self.cache.read, sentences)]))
        self.backbone.model.to(self.label_vectors.device)
        return self.encode(np.concatenate(self.backbone.score(sentences)))

    def encode(self, records: np.ndarray) -> EncodedWords:
        """Turn the backbone's records into items and context. An item is read after its word."""
        a, features = self.architecture, self._as_tensor(records["features"])
        hidden = self.from_backbone(self._dropout(features)) + take(
            self.join_vectors, records["join"].copy()
        )
        both = self.to_item_and_context(self._dropout(hidden.relu()))
        items, context = both.split([a.hidden, a.state_size], dim=1)
        items = tanh(items).roll(-1, dims=0)
        return EncodedWords(items, context, scores=records)

    def class_offsets(self, records: np.ndarray) -> Floats:
        """Return a log p_LM(c), [slots, classes], for the engine."""
        offsets: Floats = np.float32(self.backbone_share.item()) * records["class_log_probs"]
        return offsets

    def word_log_probs(self, states: Tensor, encoded: EncodedWords, slots: Integers) -> Tensor:
        assert encoded.scores is not None
        own = self._as_tensor(encoded.scores["class_log_probs"][slots])
        log_probs: Tensor = (self.classes(states) + self.backbone_share * own).log_softmax(dim=1)
        classes = indices(encoded.scores["class"][slots], log_probs)[:, None]
        return log_probs.gather(1, classes)[:, 0] + self._as_tensor(encoded.scores["within"][slots])

    def _as_tensor(self, values: Floats) -> Tensor:
        like = self.label_vectors
        return to_device(values.copy(), like).to(like.dtype)

    def to_part(self, card: dict[str, Any]) -> StoredPart:
        part = super().to_part(card)
        return replace(part, vocabulary={**part.vocabulary, "backbone": self.backbone.to_json()})


def rnng_shaped_for(part: StoredPart) -> RNNG:
    """Return an RNNG, with or without a backbone, into which a saved part's weights fit."""
    architecture = from_mapping(Architecture, part.settings["architecture"])
    if architecture.backbone is None:
        return RNNG.shaped_for(part)
    vocabulary = Vocabulary.from_json(part.vocabulary["words"])
    model = CausalModel("backbone", architecture.backbone, architecture.revision)
    backbone = Backbone.from_json(part.vocabulary["backbone"], model, vocabulary.conventions)
    return BackboneRNNG(architecture, vocabulary, part.vocabulary["labels"], backbone)

"""A class at every node: softmax(U h + c)."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from treewise.core.settings import from_mapping
from treewise.nn.batching import in_batches
from treewise.nn.levels import Floats
from treewise.nn.parts import StoredPart, load_part, reading
from treewise.nn.pointwise import dropout
from treewise.nn.vocabulary import Vocabulary
from treewise.recursive.encoder import Architecture, Encoded, Encoder

_BATCH_NODES = 8_000


class NodeClassifier(nn.Module):
    """A recursive network, and one softmax that every node shares, words included."""

    def __init__(self, encoder: Encoder, classes: Sequence[str]) -> None:
        super().__init__()
        self.encoder, self.classes = encoder, tuple(classes)
        self.vocabulary = encoder.vocabulary
        self.output = nn.Linear(encoder.architecture.hidden, len(classes))

    def forward(self, trees: Sequence[Encoded]) -> Tensor:
        """Return the logits of the trees' nodes, end to end, [nodes, classes]."""
        rate = self.encoder.architecture.output_dropout
        logits: Tensor = self.output(dropout(self.encoder(trees), rate, self.training))
        return logits

    def probabilities(self, trees: Sequence[Encoded]) -> list[Floats]:
        """Return [nodes, classes] for each tree."""
        return _by_tree(trees, lambda batch: self(batch).softmax(dim=1))

    def vectors(self, trees: Sequence[Encoded]) -> list[Floats]:
        """Return [nodes, dim] for each tree."""
        return _by_tree(trees, self.encoder)

    def to_part(self, card: dict[str, Any]) -> StoredPart:
        """Return what is saved of this network."""
        symbols = {
            "classes": self.classes,
            "pairs": list(self.encoder.pairs),
            "words": self.vocabulary.to_json(),
            "pretrained_words": list(self.encoder.pretrained_words),
        }
        settings = {"architecture": asdict(self.encoder.architecture)}
        return StoredPart(settings, symbols, self.state_dict(), card)

    @staticmethod
    def load(folder: Path, device: torch.device) -> "NodeClassifier":
        """Load a saved part, ready for inference."""
        part = load_part(folder)
        with reading(folder), torch.random.fork_rng(devices=[]):
            encoder = Encoder(
                from_mapping(Architecture, part.settings["architecture"]),
                Vocabulary.from_json(part.vocabulary["words"]),
                part.vocabulary["pairs"],
                part.vocabulary["pretrained_words"],
            )
            network = NodeClassifier(encoder, part.vocabulary["classes"])
            network.load_state_dict(part.weights)
        return network.to(device).eval().requires_grad_(False)


@torch.inference_mode()
def _by_tree(trees: Sequence[Encoded], compute: Callable[[list[Encoded]], Tensor]) -> list[Floats]:
    sizes = [len(tree.pairs) for tree in trees]

    def split(batch: list[int]) -> list[Floats]:
        rows = compute([trees[k] for k in batch]).cpu().numpy()
        return np.split(rows, np.cumsum([sizes[k] for k in batch])[:-1])

    return in_batches(sizes, _BATCH_NODES, split)

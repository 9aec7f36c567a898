"""A class at every node: softmax(U h + c)."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from treewise.backend.pointwise import dropout
from treewise.core.arrays import Floats
from treewise.recursive.encoder import Encoded, Encoder, by_tree
from treewise.store.parts import StoredPart


class NodeClassifier(nn.Module):
    """A recursive network, and one softmax that every node shares, words included."""

    hidden_modules = ("encoder.composition", "encoder.projection")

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
        return by_tree(trees, lambda batch: self(batch).softmax(dim=1))

    def to_part(self, card: dict[str, Any]) -> StoredPart:
        """Return what is saved of this network."""
        return self.encoder.to_part(self, {"classes": self.classes}, card)

    @staticmethod
    def shaped_for(part: StoredPart) -> "NodeClassifier":
        """Return a network into which a saved part's weights fit."""
        return NodeClassifier(Encoder.shaped_for(part), part.vocabulary["classes"])

    @property
    def labels(self) -> Sequence[str]:
        return self.classes

"""Ways to make a parent from two children. To add one, subclass `Composition` and list it below.

With the children's vectors a and b, x = [a; b].
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True, slots=True)
class Sizes:
    """How many units a vector has, and how many words and category pairs there are."""

    dim: int
    words: int
    pairs: int


class Composition(nn.Module):
    """Computes node states. A state is the node's vector, and then whatever else parents need."""

    reads_categories: ClassVar[bool] = False

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.dim = sizes.dim

    def leaves(self, vectors: Tensor, words: Tensor) -> Tensor:
        """Map the words' vectors, [leaves, dim], and numbers, [leaves], to [leaves, state]."""
        return vectors.tanh()

    def forward(self, children: Tensor, pairs: Tensor) -> Tensor:
        """Map children, [nodes, 2, state], and their category pairs, [nodes], to [nodes, state]."""
        raise NotImplementedError


def _near_average(dim: int) -> nn.Parameter:
    """Return [I I] / 2 plus noise, so that a parent begins as the mean of its children."""
    return nn.Parameter(torch.eye(dim).repeat(1, 2) / 2 + torch.randn(dim, 2 * dim) * 0.01)


class Plain(Composition):
    """tanh(W x + c) (Socher, Lin, Ng and Manning 2011)."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.weight, self.bias = _near_average(sizes.dim), nn.Parameter(torch.zeros(sizes.dim))

    def affine(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias)

    def forward(self, children: Tensor, pairs: Tensor) -> Tensor:
        return self.affine(children.flatten(1)).tanh()


class SyntacticallyUntied(Plain):
    """tanh(W[A, B] x + c), with a W for each pair of categories (Socher, Bauer et al. 2013).

    W[A, B] is a shared matrix plus the pair's own, so a rare pair stays close to the rest.
    """

    reads_categories = True
    tuning: ClassVar = {"own": (0.2, 1.0)}

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.own = nn.Parameter(torch.zeros(sizes.pairs, sizes.dim, 2 * sizes.dim))

    def forward(self, children: Tensor, pairs: Tensor) -> Tensor:
        x = children.flatten(1)
        return (self.affine(x) + (self.own.index_select(0, pairs) * x[:, None]).sum(2)).tanh()


class MatrixVector(Plain):
    """tanh(W [B a; A b] + c), and the matrix W_M [A; B] (Socher, Huval, Manning and Ng 2012).

    A word's matrix is stored as its difference from I, so weight decay draws it towards I.
    """

    tuning: ClassVar = {"word_matrices": (0.3, 1.0), "matrix_weight": (0.1, 0.0)}

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.word_matrices = nn.Parameter(torch.randn(sizes.words, sizes.dim**2) * 0.001)
        self.matrix_weight = _near_average(sizes.dim)

    def leaves(self, vectors: Tensor, words: Tensor) -> Tensor:
        identity = torch.eye(self.dim).to(vectors).flatten()
        return torch.cat([vectors.tanh(), self.word_matrices.index_select(0, words) + identity], 1)

    def forward(self, children: Tensor, pairs: Tensor) -> Tensor:
        vectors, flat = children.split([self.dim, self.dim**2], dim=2)
        matrices = flat.unflatten(2, (self.dim, self.dim))  # [nodes, 2, dim, dim]
        crossed = (matrices * vectors.flip(1)[:, :, None]).sum(3).flip(1)  # [B a; A b]
        matrix = self.matrix_weight @ matrices.flatten(1, 2)
        return torch.cat([self.affine(crossed.flatten(1)).tanh(), matrix.flatten(1)], dim=1)


class _Quadratic(torch.autograd.Function):
    """x' V[k] x for each k. (V[k] + V[k]') x gives both it and its gradient, saving a product."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, tensor: Tensor) -> Tensor:
        slices = tensor.view(-1, x.shape[1], x.shape[1])
        slopes = (x @ (slices + slices.mT).view_as(tensor).T).view(len(x), len(slices), -1)
        ctx.save_for_backward(x, slopes)
        return (slopes * x[:, None]).sum(2).mul_(0.5)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        x, slopes = ctx.saved_tensors
        weighted = (gradient[:, :, None] * x[:, None]).flatten(1)
        return (gradient[:, None] @ slopes)[:, 0], weighted.T @ x


class NeuralTensor(Plain):
    """tanh(x' V x + W x + c), with a slice of V for each unit (Socher, Perelygin et al. 2013)."""

    tuning: ClassVar = {"tensor": (0.1, 3.0)}  # at the others' rate it does worse than no tensor

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.tensor = nn.Parameter(torch.randn(sizes.dim * 2 * sizes.dim, 2 * sizes.dim) * 0.001)

    def forward(self, children: Tensor, pairs: Tensor) -> Tensor:
        x = children.flatten(1)
        quadratic: Tensor = _Quadratic.apply(x, self.tensor)  # type: ignore[no-untyped-call]
        return (quadratic + self.affine(x)).tanh()


class TreeLSTM(Composition):
    """The binary Tree-LSTM (Tai, Socher and Manning 2015). A state is [h; c].

    A word's vector is its memory c. A parent has a forget gate for each child.
    """

    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.leaf_gate = nn.Linear(sizes.dim, sizes.dim)
        self.gates = nn.Linear(2 * sizes.dim, 5 * sizes.dim)
        with torch.no_grad():
            self.gates.bias.zero_().view(5, -1)[1:3] = 1

    def leaves(self, vectors: Tensor, words: Tensor) -> Tensor:
        return torch.cat([self.leaf_gate(vectors).sigmoid() * vectors.tanh(), vectors], dim=1)

    def forward(self, children: Tensor, pairs: Tensor) -> Tensor:
        hidden, cells = children.chunk(2, dim=2)
        gates, candidate = self.gates(hidden.flatten(1)).split([4 * self.dim, self.dim], dim=1)
        enter, forget, leave = gates.sigmoid().split([self.dim, 2 * self.dim, self.dim], dim=1)
        cell = enter * candidate.tanh() + (forget.view(cells.shape) * cells).sum(1)
        return torch.cat([leave * cell.tanh(), cell], dim=1)


COMPOSITIONS: dict[str, type[Composition]] = {
    "rnn": Plain,
    "su-rnn": SyntacticallyUntied,
    "mv-rnn": MatrixVector,
    "rntn": NeuralTensor,
    "tree-lstm": TreeLSTM,
}

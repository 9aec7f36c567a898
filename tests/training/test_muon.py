"""Muon against the singular value decomposition."""

import pytest
import torch

from treewise.training.muon import Muon, orthogonalised


@pytest.mark.parametrize("shape", [(12, 5), (5, 12), (6, 6)])
def test_muon_steps_along_the_singular_vectors_of_the_gradient(shape):
    torch.manual_seed(0)
    gradient = torch.randn(shape, dtype=torch.float64)
    weight, other = (torch.zeros_like(gradient, requires_grad=True) for _ in range(2))
    optimizer = Muon([{"params": [weight, other]}], {weight}, lr=0.1)
    weight.grad, other.grad = gradient.clone(), gradient.clone()
    optimizer.step()
    left, _, right = torch.linalg.svd(gradient, full_matrices=False)
    torch.testing.assert_close(weight.data, -0.1 * 0.2 * max(shape) ** 0.5 * left @ right)
    torch.testing.assert_close(other.data, -0.1 * gradient.sign(), atol=1e-5, rtol=0)


def test_muon_leaves_a_matrix_with_no_gradient_as_it_is():
    assert not orthogonalised(torch.zeros(4, 3)).any()

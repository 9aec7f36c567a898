"""Muon against the singular value decomposition."""

import pytest
import torch

from treewise import TrainSettings
from treewise.rnng.presets import make_plan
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


@pytest.mark.parametrize(
    ("part", "settings", "trees", "expected"),
    [
        ("parser", {}, 500, "muon"),
        ("parser", {"encoder": "a/b"}, 5_000, "adamw"),
        ("lm", {}, 500, "adamw"),
        ("lm", {}, 5_000, "muon"),
        ("lm", {"preset": "paper"}, 5_000, "adamw"),
    ],
)
def test_muon_is_the_default_where_it_measures_better(part, settings, trees, expected):
    plan = make_plan(part, TrainSettings(**settings), trees=trees)
    assert plan.hyperparameters.optimizer == expected


def test_adamw_keeps_the_settings_that_earlier_checkpoints_began_with():
    found = make_plan("lm", TrainSettings(optimizer="adamw"), trees=5_000).hyperparameters
    assert (found.batch_size, found.learning_rate, found.weight_decay) == (48, 0.005, 0.05)

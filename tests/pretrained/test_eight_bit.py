"""Products in 8 bits, against the exact ones."""

import pytest
import torch
from torch import nn

import treewise
from treewise.backend.eight_bit import HAS_EIGHT_BIT, EightBitLinear, round_products

pytestmark = pytest.mark.skipif(not HAS_EIGHT_BIT, reason="the processor has no 8-bit products")


def error(found, exact):
    return ((found - exact).norm(dim=-1) / exact.norm(dim=-1)).max()


@pytest.mark.parametrize("seed", range(3))
def test_rounded_products_and_their_gradients_are_near_the_exact_ones(seed):
    torch.manual_seed(seed)
    linear = nn.Linear(256, 300).requires_grad_(False)
    sizes = torch.ones(256).index_fill(0, torch.tensor([7, 99]), 30)  # as a transformer has
    x = (torch.randn(2, 9, 256) * sizes * torch.logspace(-2, 2, 9)[:, None]).requires_grad_()
    above = torch.randn(2, 9, 300)

    round_products(linear, lambda: linear(torch.randn(20, 256) * sizes))
    found = linear(x)

    assert isinstance(linear, EightBitLinear)
    assert error(found, x @ linear.weight.T + linear.bias) < 0.03
    assert error(torch.autograd.grad(found, x, above)[0], above @ linear.weight) < 0.03


def test_narrow_and_unused_maps_stay_exact():
    network = nn.ModuleList([nn.Linear(256, 8), nn.Linear(256, 256)]).requires_grad_(False)

    round_products(network, lambda: network[0](torch.ones(1, 256)))

    assert [type(own) for own in network] == [nn.Linear, nn.Linear]


def test_a_standalone_encoder_is_rounded_only_once_it_is_frozen():
    encoder, words = treewise.load("en").parts.parser().encoder, ["Print", "ten", "copies", "."]
    exact = encoder([words])[:-1]

    encoder.requires_grad_().speed_up()
    assert torch.equal(encoder([words])[:-1], exact)

    encoder.requires_grad_(False).speed_up()
    assert 0 < error(encoder([words])[:-1], exact) < 0.1

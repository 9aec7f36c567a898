"""Low-rank adapters (Hu et al. 2021): a frozen map W x becomes W x + B A x, and B begins at 0."""

import torch
from torch import Tensor, nn

_RANK = 8
_RATE_SHARE = 0.3  # of the learning rate


class Adapter(nn.Module):
    """Attaches itself to a linear map, which stays no part of this module's weights."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(_RANK, linear.in_features) / linear.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(linear.out_features, _RANK))
        self.tuning = dict.fromkeys(("down", "up"), (_RATE_SHARE, 0.0))
        linear.register_forward_hook(self._add)

    def _add(self, _: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> Tensor:
        (x,) = inputs
        return output + x @ self.down.T.to(x.dtype) @ self.up.T.to(x.dtype)


def attach_adapters(transformer: nn.Module) -> nn.ModuleList:
    """Return an adapter for each linear map of a transformer, but for its unused pooler."""
    return nn.ModuleList(
        Adapter(module)
        for name, module in transformer.named_modules()
        if isinstance(module, nn.Linear) and "pooler" not in name
    )

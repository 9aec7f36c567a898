"""A Hugging Face encoder, run by `transformers`: frozen, with adapters, or fine-tuned."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from treewise.backend.products import Linear
from treewise.backend.runtime import has_bfloat16
from treewise.backend.tensors import indices
from treewise.core.errors import ModelError
from treewise.pretrained.adapters import attach_adapters
from treewise.pretrained.hub import Pretrained, open_encoder
from treewise.pretrained.piece_encoder import (
    LONGEST_WINDOW,
    RATE_SHARE,
    PieceEncoder,
    mean_of_upper,
)

_FROZEN_DEPTH = 2 / 3  # syntax is clearest in the middle layers, and the rest only cost time
_PROBE = ("Time", "flies", "时间", ".")


class PretrainedEncoder(PieceEncoder):
    """A frozen transformer is no part of this module's weights, so is neither trained nor saved.

    Args:
        name: A Hugging Face model's name or folder.
        layers: How many of its layers to use; None for all when fine-tuning, else two thirds.
        fine_tune: Whether it learns.
        form: Gives the spelling to read for a word.
        revision: The hub's commit to open; None for the latest.
        adapters: Whether it stays frozen, but has adapters that learn.
        opened: The model, if the caller has opened it already, cut to its layers.
    """

    def __init__(
        self,
        name: str,
        layers: int | None,
        fine_tune: bool,
        form: Callable[[str], str],
        revision: str | None = None,
        adapters: bool = False,
        opened: Pretrained | None = None,
    ) -> None:
        opened = opened or open_encoder(name, revision, layers, 1 if fine_tune else _FROZEN_DEPTH)
        tokenizer, network = opened.tokenizer, opened.network
        marked = tokenizer("a", return_special_tokens_mask=True)
        # RoBERTa and its kin number their positions from 2.
        positions = getattr(network.config, "max_position_embeddings", LONGEST_WINDOW) - 2
        longest = min(positions, tokenizer.model_max_length)
        super().__init__(form, marked["input_ids"], marked["special_tokens_mask"], longest)
        self._name, self._tokenizer, self.revision = name, tokenizer, opened.revision

        for module in network.modules():
            if type(module) is nn.Linear:
                module.__class__ = Linear
        self._network: list[Any] = [network.float().eval().requires_grad_(fine_tune)]
        # Most pieces never occur in a treebank, and the rest should stay comparable with them.
        network.get_input_embeddings().requires_grad_(False)
        self.tuned = network if fine_tune else None
        self.layers: int = network.config.num_hidden_layers
        for module in network.modules():  # a share of the parser's rate, and no weight decay
            own = module.named_parameters(recurse=False)
            module.tuning = {key: (RATE_SHARE, 0.0) for key, _ in own}
        self.memory: dict[tuple[str, ...], Tensor] | None = None

        self.probe: Tensor
        self.register_buffer("probe", torch.zeros(1))
        with torch.no_grad():
            self.probe = self([_PROBE]).sum(0)
        self.width = len(self.probe)
        self.adapters = attach_adapters(network) if adapters else None
        self.register_load_state_dict_pre_hook(PretrainedEncoder._check_same)  # type: ignore[no-untyped-call]

    def train(self, mode: bool = True) -> Self:
        """Leave the transformer's own dropout off: it is slow, and its output has ours."""
        return super().train(False)

    @property
    def network(self) -> Any:
        """The Hugging Face model."""
        return self._network[0]

    @property
    def piece_vectors(self) -> Tensor:
        vectors: Tensor = self.network.get_input_embeddings().weight
        return vectors

    def speed_up(self) -> None:
        """Multiply frozen weights in bfloat16 from now on, or else in 8 bits, if the device can.

        That is twice as fast, and exact enough for training and for labelling text.
        """
        if self.tuned is None and has_bfloat16(self.probe.device):
            self.network.to(torch.bfloat16)
        elif self.tuned is None:
            self._round_products(self.network)

    def remember(self, sentences: Sequence[Sequence[str]] = ()) -> None:
        """Keep a frozen encoder's vectors, in half precision, for sentences that will recur.

        `sentences` are encoded at once, which is faster than batch by batch.
        """
        self.memory = None if self.tuned or self.adapters else {}
        self._memorise(sentences)

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        if self.memory is None:
            return super().forward(sentences)
        self._memorise(sentences)
        return torch.cat([self.memory[tuple(words)] for words in sentences]).to(self.probe.dtype)

    def _memorise(self, sentences: Sequence[Sequence[str]]) -> None:
        if self.memory is None:
            return
        if new := [key for key in dict.fromkeys(map(tuple, sentences)) if key not in self.memory]:
            vectors = torch.split(super().forward(new), [len(words) + 1 for words in new])
            self.memory.update(zip(new, (own.half() for own in vectors), strict=True))

    def _run(self, texts: list[list[int]]) -> Sequence[Tensor]:
        network, device = self.network, self.probe.device
        if network.device != device:
            network.to(device)
        lengths = np.array([*map(len, texts)])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._tokenizer.pad_token_id or 0)
        ids[mask] = [piece for text in texts for piece in text]
        layers = network(
            input_ids=indices(ids, self.probe),
            attention_mask=indices(mask.astype(int), self.probe),
            output_hidden_states=True,
        ).hidden_states[1:]
        return mean_of_upper([own.to(self.probe.dtype) for own in layers]).unbind()

    def _tokenize(self, text: str) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        pieces: list[int] = self._tokenizer(text, **options)["input_ids"]
        return pieces or [self._tokenizer.unk_token_id or 0]

    def _check_same(self, saved: dict[str, Tensor], prefix: str, *_: object) -> None:
        before, now = saved[prefix + "probe"].float(), self.probe.cpu().float()
        if before.shape != now.shape or (before - now).norm() > 0.02 * now.norm():
            raise ModelError(
                f"the encoder {self._name} is not the one that this part was trained with\n"
                "hint: restore that version of it, or train the part again"
            )

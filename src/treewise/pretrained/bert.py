"""A BERT (Devlin et al. 2019) that is fine-tuned with a parser, and saved whole with it.

So the parser needs neither `transformers` nor a download. Only attention sees any padding.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from treewise.backend.products import MixedLinear
from treewise.backend.tensors import take, to_device
from treewise.core.arrays import Booleans, Integers, starts
from treewise.pretrained.hub import Pretrained
from treewise.pretrained.piece_encoder import RATE_SHARE, PieceEncoder, mean_of_upper

_SIZES = (
    "vocab_size", "max_position_embeddings", "hidden_size", "intermediate_size",
    "num_hidden_layers", "num_attention_heads", "layer_norm_eps",
)  # fmt: skip
_SOURCES = {
    "attending": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attended": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "widen": ("intermediate.dense",),
    "narrow": ("output.dense",),
    "output_norm": ("output.LayerNorm",),
}
"""Hugging Face's names for what each module of a layer is made of."""
_SMALL_WIDTH, _SMALL_SPEED_UP = 384, 4  # the rate at which MiniLM was tuned for en


def is_plain_bert(opened: Pretrained) -> bool:
    """Return whether `Bert` computes the same as an opened model."""
    config = opened.network.config
    return bool(
        config.model_type == "bert"
        and config.hidden_act == "gelu"
        and not config.is_decoder
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and hasattr(opened.tokenizer, "backend_tokenizer")
    )


class _Layer(nn.Module):
    def __init__(self, sizes: Mapping[str, Any]) -> None:
        super().__init__()
        width, inner = sizes["hidden_size"], sizes["intermediate_size"]
        self._heads = sizes["num_attention_heads"]
        self.attending, self.attended = MixedLinear(width, 3 * width), MixedLinear(width, width)
        self.widen, self.narrow = MixedLinear(width, inner), MixedLinear(inner, width)
        self.attention_norm = nn.LayerNorm(width, sizes["layer_norm_eps"])
        self.output_norm = nn.LayerNorm(width, sizes["layer_norm_eps"])

    def forward(self, x: Tensor, rows: Integers, present: Booleans) -> Tensor:
        """Map [pieces, width] to the same.

        `rows`, [texts, longest], has each text's rows of x. `present` is false for padding.
        """
        padded = take(self.attending(x), rows.ravel()).view(*rows.shape, 3, self._heads, -1)
        query, key, value = padded.permute(2, 0, 3, 1, 4)
        mask = to_device(present, x)[:, None, None]
        mixed = functional.scaled_dot_product_attention(query, key, value, mask)
        mixed = take(mixed.transpose(1, 2).reshape(rows.size, -1), np.flatnonzero(present))
        x = self.attention_norm(x + self.attended(mixed))
        output: Tensor = self.output_norm(x + self.narrow(functional.gelu(self.widen(x))))
        return output


class Bert(PieceEncoder):
    """`description` has the sizes and the tokeniser, and is saved with the parser's vocabulary."""

    def __init__(
        self, description: Mapping[str, Any], form: Callable[[str], str], revision: str | None
    ) -> None:
        tokenizer = Tokenizer.from_str(json.dumps(description["tokenizer"]))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # so that [SEP] in a user's text is only text
        marked, longest = tokenizer.encode("a"), description["max_position_embeddings"]
        super().__init__(form, marked.ids, marked.special_tokens_mask, longest)
        self.description, self._tokenizer, self.revision = description, tokenizer, revision
        self.width = description["hidden_size"]
        # These stay fixed: training sees few of their rows, and the rest must stay comparable.
        self.table = nn.Parameter(torch.zeros(description["vocab_size"], self.width), False)
        self.positions = nn.Parameter(torch.zeros(longest, self.width), False)
        self.input_norm = nn.LayerNorm(self.width, description["layer_norm_eps"])
        self.layers = nn.ModuleList(
            _Layer(description) for _ in range(description["num_hidden_layers"])
        )
        share = RATE_SHARE * (_SMALL_SPEED_UP if self.width <= _SMALL_WIDTH else 1)
        for module in self.modules():
            module.tuning = dict.fromkeys(("weight", "bias"), (share, 0.0))  # type: ignore[assignment]

    @classmethod
    def copied_from(cls, opened: Pretrained, form: Callable[[str], str]) -> Self:
        """Return one with the weights of a Hugging Face model, for which `is_plain_bert` holds."""
        description = {name: getattr(opened.network.config, name) for name in _SIZES}
        description["tokenizer"] = json.loads(opened.tokenizer.backend_tokenizer.to_str())
        description["unknown"] = opened.tokenizer.unk_token_id or 0
        bert, given = cls(description, form, opened.revision), opened.network.float().state_dict()
        table, positions, segments = (
            given[f"embeddings.{name}_embeddings.weight"]
            for name in ("word", "position", "token_type")
        )
        weights = {"table": table, "positions": positions + segments[0]}
        for kind in ("weight", "bias"):
            weights[f"input_norm.{kind}"] = given[f"embeddings.LayerNorm.{kind}"]
            for k in range(len(bert.layers)):
                for name, sources in _SOURCES.items():
                    own = [given[f"encoder.layer.{k}.{source}.{kind}"] for source in sources]
                    weights[f"layers.{k}.{name}.{kind}"] = torch.cat(own)
        bert.load_state_dict(weights)
        return bert

    @property
    def piece_vectors(self) -> Tensor:
        return self.table

    def speed_up(self) -> None:
        """Multiply in 8 bits, if the weights are frozen, as a teacher's are."""
        if not any(weight.requires_grad for weight in self.parameters()):
            self._round_products(self)

    def _tokenize(self, text: str) -> list[int]:
        pieces: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return pieces or [self.description["unknown"]]

    def _run(self, texts: list[list[int]]) -> Sequence[Tensor]:
        lengths = np.array([*map(len, texts)])
        places = np.arange(lengths.max())
        present = places < lengths[:, None]
        rows = (starts(lengths)[:, None] + places) * present
        inputs = take(self.table, np.concatenate(texts)) + take(
            self.positions, present.nonzero()[1]
        )
        outputs = [self.input_norm(inputs)]
        for layer in self.layers:
            outputs.append(layer(outputs[-1], rows, present))
        return torch.split(mean_of_upper(outputs[1:]), lengths.tolist())

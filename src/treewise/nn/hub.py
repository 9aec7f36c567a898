"""Opening a Hugging Face encoder and its tokeniser, from a folder, the cache or the hub."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from treewise.core.errors import ConfigError, ModelError, TreewiseError
from treewise.core.extras import require


def open_encoder(name: str, layers: int | None, share: float) -> tuple[Any, Any]:
    """Return the tokeniser and the network, cut to `layers` or else to a `share` of its depth.

    The network is used only when nothing is cached, and no code from the model is ever run.
    """
    is_path = name.startswith((".", "~")) or os.path.isabs(name) or name.count("/") > 1
    if is_path and not os.path.isdir(name):
        raise ModelError(
            f"cannot open the encoder {name}: no such folder\n"
            'hint: if it has moved, change "encoder" in the parser\'s settings.json'
        )
    transformers = require("transformers", "encoder", f"the encoder {name}")

    def load(**options: bool) -> tuple[Any, Any]:
        config = transformers.AutoConfig.from_pretrained(name, **options)
        depth = config.num_hidden_layers
        if layers and layers > depth:
            raise ConfigError(f"encoder_layers is {layers}; {name} has {depth}")
        config.num_hidden_layers = layers or max(1, round(depth * share))
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]
        network, report = transformers.AutoModel.from_pretrained(
            name, config=config, output_loading_info=True, **options
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ModelError(
                f"the encoder {name} lacks {len(missing)} of its weights, such as {missing[0]}\n"
                "hint: a model that needs code of its own cannot be used"
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise OSError("it has no tokeniser")
        return tokenizer, network.get_encoder() if config.is_encoder_decoder else network

    with _silenced(transformers.logging), torch.random.fork_rng(devices=[]):
        for offline in (True, False):
            try:
                return load(local_files_only=offline, trust_remote_code=False)
            except TreewiseError:
                raise
            except Exception as error:  # each library beneath has its own kinds
                cause = str(error).strip().split("\n")[0]
    raise ModelError(
        f"cannot open the encoder {name}: {cause}\n"
        "hint: name a folder, or a Hugging Face model; that needs the network the first time"
    )


@contextmanager
def _silenced(logging: Any) -> Iterator[None]:
    """Hide the report of unused weights, which are the layers left out on purpose."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()

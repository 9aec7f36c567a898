"""Opening Hugging Face models and their tokenisers, from a folder, the cache or the hub.

The network is used only when a model is not cached, and no code that comes with a model is run.
"""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import torch

from treewise.core.errors import ConfigError, ModelError, TreewiseError
from treewise.core.extras import require

log = logging.getLogger("treewise")

_SAVED_ROLES = ("encoder", "backbone")
_NO_CONVERSION = "DISABLE_SAFETENSORS_CONVERSION"


class NotDownloadedError(ModelError):
    """A Hugging Face model that is neither cached nor within reach."""


@dataclass(frozen=True, slots=True)
class Pretrained:
    """An opened model."""

    tokenizer: Any
    network: Any
    revision: str | None
    """The hub's commit; None for a folder."""


def full_location(name: str) -> str:
    """Return a folder as its absolute path, to be found from anywhere, or a name as it is."""
    path = os.path.expanduser(name)
    return os.path.abspath(path) if os.path.isdir(path) else name


def split_revision(name: str) -> tuple[str, str | None]:
    """Return the two parts of NAME@REVISION. A folder's name may hold an @ of its own."""
    if "@" not in name or os.path.isdir(full_location(name)):
        return name, None
    model, _, revision = name.rpartition("@")
    if os.path.isdir(full_location(model)):
        raise ConfigError(f"{model} is a folder, so has no revision {revision}")
    if not (model and revision):
        raise ConfigError(
            f"{name} lacks a part of NAME@REVISION, as in EleutherAI/pythia-70m@step8"
        )
    return model, revision


def open_encoder(name: str, revision: str | None, layers: int | None, share: float) -> Pretrained:
    """Open an encoder, cut to `layers` or else to a `share` of its depth."""

    def cut(config: Any) -> None:
        depth = config.num_hidden_layers
        if layers and layers > depth:
            raise ConfigError(f"encoder_layers is {layers}; {name} has {depth}")
        config.num_hidden_layers = layers or max(1, round(depth * share))
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[: config.num_hidden_layers]

    opened = _open("encoder", name, revision, "AutoModel", cut)
    if opened.network.config.is_encoder_decoder:
        return replace(opened, network=opened.network.get_encoder())
    return opened


def open_causal(role: str, name: str, revision: str | None) -> Pretrained:
    """Open a model that predicts the next piece. `role` is what messages call it."""

    def check(config: Any) -> None:
        from transformers.models.auto import modeling_auto

        causal = set(modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES.values())
        saved_as = getattr(config, "architectures", None) or []
        if config.is_encoder_decoder or (saved_as and not causal.intersection(saved_as)):
            kind = saved_as[0] if saved_as else "an encoder and a decoder"
            masked = "a masked language model, " * kind.endswith("MaskedLM")
            raise not_causal(role, name, f"it is {masked}saved as {kind}")

    return _open(role, name, revision, "AutoModelForCausalLM", check)


def not_causal(role: str, name: str, reason: str) -> ModelError:
    return ModelError(
        f"the {role} {name} is not a causal language model: {reason}\n"
        "hint: name one that reads only earlier words, such as openai-community/gpt2"
    )


def _open(
    role: str, name: str, revision: str | None, auto_class: str, prepare: Callable[[Any], None]
) -> Pretrained:
    """`prepare` sees the configuration before any weights are fetched."""
    location = full_location(name)
    is_folder = os.path.isdir(location)
    if not is_folder and (
        name.startswith((".", "~")) or os.path.isabs(name) or name.count("/") > 1
    ):
        hint = f'if it has moved, change "{role}" in the part\'s settings.json'
        hint = hint if role in _SAVED_ROLES else "name the folder that holds config.json"
        raise ModelError(f"cannot open the {role} {name}: no such folder\nhint: {hint}")
    transformers = require("transformers", "encoder", f"the {role} {name}")

    def load(offline: bool) -> Pretrained:
        options: dict[str, Any] = {"local_files_only": offline, "trust_remote_code": False}
        options |= {"revision": revision} if revision and not is_folder else {}
        settings, _ = transformers.PretrainedConfig.get_config_dict(location, **options)
        if (kind := settings.get("model_type")) and kind not in transformers.CONFIG_MAPPING:
            raise ModelError(
                f"cannot open the {role} {name}: transformers {transformers.__version__} does not "
                f"know its architecture, {kind}\nhint: a newer transformers may; a model that "
                "needs code of its own cannot be used"
            )
        config = transformers.AutoConfig.from_pretrained(location, **options)
        prepare(config)
        if not offline:
            with _silenced(transformers.logging, hide_progress=True):
                size = _download_size(name, revision)
            log.warning("downloading %s%s to Hugging Face's cache, once", name, size)
        network, report = getattr(transformers, auto_class).from_pretrained(
            location, config=config, output_loading_info=True, **options
        )
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ModelError(
                f"the {role} {name} lacks {len(missing)} of its weights, such as {missing[0]}\n"
                "hint: a model that needs code of its own cannot be used"
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(location, **options)
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise OSError("it has no tokeniser")
        path = transformers.utils.cached_file(location, "config.json", **options)
        commit = None if is_folder else re.search(r"[0-9a-f]{40}", path)
        return Pretrained(tokenizer, network, commit[0] if commit else None)

    with torch.random.fork_rng(devices=[]):
        for offline in (True,) if is_folder else (True, False):
            try:
                with _silenced(transformers.logging, hide_progress=offline), _no_conversion():
                    return load(offline)
            except TreewiseError:
                raise
            except Exception as error:  # each library beneath has its own kinds
                cause, reason = str(error).strip().split("\n")[0], error.__cause__ or error
    from huggingface_hub.errors import GatedRepoError, RevisionNotFoundError

    if isinstance(reason, GatedRepoError):
        raise ModelError(
            f"cannot open the {role} {name}: it is gated, and you have not been given access\n"
            f"hint: accept its terms at https://huggingface.co/{name}, then run `hf auth login`"
        )
    if isinstance(reason, RevisionNotFoundError):
        raise ModelError(f"cannot open the {role} {name}: it has no revision {revision}")
    hint = "name a folder, or a Hugging Face model; that needs the network the first time"
    if is_folder:
        raise ModelError(f"cannot open the {role} {name}: {cause}\nhint: {hint}")
    if revision and role in _SAVED_ROLES:  # a saved part asks for it, so the name is right
        hint = (
            "connect to the network once, with HF_HUB_OFFLINE unset; or copy Hugging Face's cache "
            "from a machine that has the model"
        )
    version = f" at revision {revision}" if revision else ""
    raise NotDownloadedError(
        f"cannot open the {role} {name}: it is not cached{version}, and could not be downloaded "
        f"({cause})\nhint: {hint}"
    )


def _download_size(name: str, revision: str | None) -> str:
    """Return the size of a hub model's weights, as " (548 MB)", or '' if the hub does not say."""
    from huggingface_hub import snapshot_download

    with suppress(Exception):  # the download itself will report any real trouble
        files = snapshot_download(
            name, revision=revision, allow_patterns="model*.safetensors", dry_run=True
        )
        if size := sum(file.file_size or 0 for file in files):
            return f" ({size / 1e6:,.0f} MB)"
    return ""


@contextmanager
def _no_conversion() -> Iterator[None]:
    """Keep transformers from asking the hub to convert .bin weights, as it does even offline."""
    before = os.environ.get(_NO_CONVERSION)
    os.environ[_NO_CONVERSION] = "1"
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(_NO_CONVERSION, None)
        else:
            os.environ[_NO_CONVERSION] = before


@contextmanager
def _silenced(logs: Any, hide_progress: bool) -> Iterator[None]:
    """Hide the report of unused weights, such as the layers that are left out on purpose."""
    verbosity, hidden = logs.get_verbosity(), hide_progress and logs.is_progress_bar_enabled()
    logs.set_verbosity_error()
    if hidden:
        logs.disable_progress_bar()
    try:
        yield
    finally:
        logs.set_verbosity(verbosity)
        if hidden:
            logs.enable_progress_bar()

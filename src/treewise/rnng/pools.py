"""Handing a network, and the words that it has read, to the engine."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from treewise.backend.derived import derived
from treewise.backend.tensors import as_array
from treewise.core.arrays import Floats, Integers
from treewise.engine import tables
from treewise.engine.generator import GeneratorPool
from treewise.engine.pool import Pool, numbers
from treewise.engine.weights import Map, Weights
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.network import RNNG
from treewise.rnng.reader import EncodedWords

_NO_SLOTS = tables.Slots(
    context=np.zeros((0, 0), np.float32),
    opening=np.zeros((0, 0), np.float32),
    classes=np.zeros(0, np.int64),
    members=np.zeros(0, np.int64),
    within=np.zeros(0, np.float32),
    class_offsets=np.zeros((0, 0), np.float32),
)


def parser_pool(parser: RNNG, encoded: EncodedWords) -> Pool:
    return Pool(_weights(parser), parser.transitions, as_array(encoded.items), _slots(encoded))


def generator_pool(
    generator: RNNG, encoded: EncodedWords, slots: Integers | None = None
) -> GeneratorPool:
    """Open a pool on what a generator has read. For sampling, `slots` lays that out anew."""
    words, entropies = _slots(encoded), None
    if isinstance(generator, BackboneRNNG):
        records = encoded.scores
        assert records is not None
        keys, entropies = records["key"], records["class_entropies"]
        words = words._replace(
            classes=numbers(records["class"]),
            within=records["within"].copy(),
            class_offsets=generator.class_offsets(records),
        )
    else:
        assert encoded.entries is not None
        keys = np.array([hash(row.tobytes()) for row in encoded.entries])
        entries, softmax = encoded.entries[:, -1], generator.words
        classes = softmax.class_of[entries]
        words = words._replace(classes=classes, members=entries - softmax.first[classes])
    items = as_array(encoded.items)
    if slots is not None:
        columns: list[Any] = [own[slots] if len(own) else own for own in words]
        items, words = items[slots], tables.Slots(*columns)
    return GeneratorPool(_weights(generator), generator.transitions, items, words, keys, entropies)


def _slots(encoded: EncodedWords) -> tables.Slots:
    return _NO_SLOTS._replace(context=_array(encoded.context), opening=_array(encoded.opening))


def _array(tensor: Tensor | None) -> Floats:
    return _NO_SLOTS.context if tensor is None else as_array(tensor)


def _map(layer: nn.Module) -> Map:
    weight, *bias = map(as_array, layer.parameters())
    return weight, bias[0] if bias else None


def _weights(network: RNNG) -> Weights:
    own = [weight for name, weight in network.named_parameters() if "encoder" not in name]
    return derived(Weights, own, lambda: _pack(network))


@torch.no_grad()
def _pack(network: RNNG) -> Weights:
    shape, composition = network.architecture, network.composition
    directions = zip(*(own.chunk(2) for own in composition.inputs.parameters()), strict=True)
    inputs: list[Map] = [(as_array(weight), as_array(bias)) for weight, bias in directions]
    recurrent = [*composition.recurrent]
    for lstm in (network.stack, *([network.history] if shape.history else [])):
        inputs += map(_map, lstm.inputs)
        recurrent += lstm.recurrent
    heads = {
        tables.PHRASE: composition.output,
        tables.STATE: network.state,
        tables.ACTIONS: network.actions,
    }
    classes: list[Map] = []
    class_tags = np.zeros(0, np.int64)
    if isinstance(network, BackboneRNNG):
        heads[tables.CLASSES], class_tags = network.classes, np.arange(network.backbone.classes)
    elif shape.generative:
        heads[tables.CLASSES], class_tags = network.words.classes, network.words.class_tags
        by_class = network.words.by_class(network.embedding.weight.detach())
        classes = [(as_array(w), as_array(b)) for w, b in zip(*by_class, strict=True)]
    if unopened := getattr(network, "unopened", None):
        heads |= {tables.UNOPENED: unopened.hidden, tables.UNOPENED_OUTPUT: unopened.output}
    if ahead := getattr(network, "look_ahead", None):
        heads |= {tables.AHEAD: ahead.hidden, tables.AHEAD_OUTPUT: ahead.output}
    labels = as_array(network.label_vectors)
    return Weights(
        heads={number: _map(layer) for number, layer in heads.items()},
        lstms=[m for w, u in zip(inputs, recurrent, strict=True) for m in (w, (as_array(u), None))],
        classes=classes,
        labels=labels,
        actions=as_array(network.action_vectors) if shape.history else labels[:0],
        limits=network.transitions.limits,
        depth=shape.layers,
        class_tags=class_tags,
        action_offsets=_array(ahead.action_offsets if ahead else None),
    )

"""A sequential LSTM language model to set beside the generator.

    python benchmarks/lstm_baseline.py TRAIN DEV TEST WORK --minutes 35

It has the generator's vocabulary, word vectors, class softmax, dropout, units and training loop.
It gets layers until it has 95% as many weights or more. Like the generator it pays for ending
the sentence, and the total is divided by the tokens. WORK keeps the checkpoint and best weights.
"""

import argparse
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

import treewise
from treewise.backend.batching import in_batches
from treewise.backend.pointwise import dropout, tanh
from treewise.backend.products import Linear
from treewise.backend.runtime import keep_freed_memory
from treewise.backend.tensors import take
from treewise.core.arrays import Integers
from treewise.layers.levels import chains
from treewise.layers.lstm import LSTM
from treewise.lexicon.words import ClassSoftmax, WordEmbedding
from treewise.rnng.network import RNNG
from treewise.rnng.presets import make_plan
from treewise.rnng.task import build_network
from treewise.training.checkpoint import read_position
from treewise.training.loop import Run
from treewise.training.steps import Trainer

Encoded = tuple[Integers, Integers]


class SequentialModel(nn.Module):
    def __init__(self, generator: RNNG, layers: int) -> None:
        super().__init__()
        a = generator.architecture
        self.rate = a.dropout
        self.embedding = WordEmbedding(generator.vocabulary, a.hidden, a.word_dropout)
        self.lstm = LSTM(a.hidden, a.hidden, layers, a.dropout, a.weight_dropout)
        self.state, self.ends = Linear(a.hidden, a.hidden), Linear(a.hidden, 1)
        self.words = ClassSoftmax(generator.vocabulary, a.hidden)

    def forward(self, batch: Sequence[Encoded]) -> Tensor:
        """Return the summed log-probability of the sentences."""
        features, word_ids = map(np.concatenate, zip(*batch, strict=True))
        lengths = np.array([len(ids) for _, ids in batch])
        embedded = dropout(self.embedding(features), self.rate, self.training)
        hidden = self.lstm(embedded.roll(1, dims=0), chains(lengths))
        states = tanh(self.state(dropout(hidden, self.rate, self.training)))
        is_end = np.isin(np.arange(len(word_ids)), np.cumsum(lengths) - 1)
        ending = functional.binary_cross_entropy_with_logits(
            self.ends(states)[:, 0], torch.tensor(is_end).float(), reduction="sum"
        )
        rows = np.flatnonzero(~is_end)
        states = dropout(take(states, rows), self.rate, self.training)
        return self.words(states, word_ids[rows], self.embedding.weight).sum() - ending


class SequentialTask:
    def __init__(self, network: SequentialModel, train: list[Encoded], dev: list[Encoded]) -> None:
        self.network, self._train, self._dev = network, train, dev
        self.sizes = np.array([len(ids) - 1 for _, ids in train])

    def loss(self, examples: Sequence[int]) -> Tensor:
        return -self.network([self._train[k] for k in examples])

    def evaluate(self) -> tuple[float, dict[str, float]]:
        nats = self.nats_per_token(self._dev)
        return -nats, {"perplexity": math.exp(nats)}

    @torch.inference_mode()
    def nats_per_token(self, sentences: list[Encoded]) -> float:
        def shares(batch: list[int]) -> list[float]:
            return [self.network([sentences[k] for k in batch]).item() / len(batch)] * len(batch)

        sizes = [len(ids) - 1 for _, ids in sentences]
        return -sum(in_batches(sizes, 4000, shares)) / sum(sizes)


def count_weights(network: nn.Module) -> int:
    return sum(weight.numel() for weight in network.parameters())


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    for name in ("train", "dev", "test", "work"):
        options.add_argument(name, type=Path)
    options.add_argument("--minutes", type=float, required=True)
    options.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = options.parse_args()
    torch.set_num_threads(arguments.threads)
    keep_freed_memory()

    splits = [
        treewise.read_trees(path) for path in (arguments.train, arguments.dev, arguments.test)
    ]
    plan = make_plan("lm", treewise.TrainSettings(minutes=arguments.minutes))
    torch.manual_seed(0)
    generator = build_network(plan, splits[0])
    vocabulary = generator.vocabulary
    train, dev, test = (
        [(vocabulary.encode(tree.leaves()), vocabulary.word_ids(tree.leaves())) for tree in split]
        for split in splits
    )
    networks = (SequentialModel(generator, layers) for layers in range(1, 9))
    network = next(n for n in networks if count_weights(n) >= 0.95 * count_weights(generator))

    arguments.work.mkdir(parents=True, exist_ok=True)
    best, checkpoint = arguments.work / "best.safetensors", arguments.work / "last.safetensors"
    task = SequentialTask(network, train, dev)
    position = read_position(checkpoint, {}) if checkpoint.exists() else None

    def save(record: dict[str, Any]) -> None:
        safetensors.torch.save_file(network.state_dict(), best)

    end = Run(
        "lstm", Trainer(task, plan.hyperparameters), checkpoint, {}, position, save, quiet=False
    ).train()

    network.eval().load_state_dict(safetensors.torch.load_file(best))
    tokens = [word for tree in splits[2] for word in tree.leaves()]
    closed = task.nats_per_token(test)
    figures = {
        "layers": len(network.lstm.inputs),
        "weights": count_weights(network),
        "generator_weights": count_weights(generator),
        "vocabulary_size": vocabulary.size,
        "minutes": end.seconds / 60,
        "dev_perplexity_closed": math.exp(task.nats_per_token(dev)),
        "test_perplexity_closed": math.exp(closed),
        "test_perplexity_open": math.exp(closed - vocabulary.spelling_log_probs(tokens).mean()),
    }
    print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    main()

"""Train one small parser or generator on model-labelled and gold trees together.

    python recipes/students.py DATA WORK --part en/parser

This follows recipes/label.py, and leaves the part in WORK/students. Several can be trained at once.
"""

import os
from argparse import Namespace
from dataclasses import replace
from functools import partial
from typing import Any

from arguments import parse_arguments
from languages import Language, open_language
from muon import Muon, matrices
from shards import Shard, ShardTask
from stages import train_stage, untrained

from treewise import TrainSettings

_PARSER = TrainSettings(batch_size=96, learning_rate=0.005, dropout_ramp=1, min_count=3)
_GENERATOR = TrainSettings(word_pieces=True, learning_rate=0.006, min_count=4)
PARTS = {
    "en/parser": replace(_PARSER, epochs=2, dropout=0.15),
    "en/lm": replace(_GENERATOR, epochs=1, batch_size=160, dropout=0.05),
    "zh/parser": replace(_PARSER, epochs=3, dropout=0.15),
    "zh/lm": replace(_GENERATOR, epochs=3, batch_size=96, hidden=192, dropout=0.15),
}
GOLD_REPEATS = {"parser": {"mctb": 4, "masc": 2, "gum": 2}, "lm": {"mctb": 2, "masc": 2, "gum": 2}}
GENRE_REPEATS = {"stories": 2, "tatoeba": 2}
"""Wikipedia has few questions, commands or first persons, which these make up for."""
_HIDDEN = (
    "reader", "to_item_and_context", "stack", "composition", "state",
    "speller.lstm", "speller.to_stem",
)  # fmt: skip


class MuonTask(ShardTask):
    """Muon trains the matrices of the LSTMs, the composition and the state."""

    def optimizer(self, groups: list[dict[str, Any]], **adam: Any) -> Muon:
        return Muon(groups, matrices(self.network, _HIDDEN), **adam)


def gold(language: Language, repeats: dict[str, int]) -> list[Shard]:
    return [Shard(folder, repeats.get(folder.name, 1)) for folder in language.gold_shards()]


def labelled(language: Language, kind: str) -> list[Shard]:
    folders = sorted((language.work / kind).glob("[!.]*"))
    return [Shard(folder, GENRE_REPEATS.get(folder.name[:-4], 1)) for folder in folders]


def train_student(name: str, arguments: Namespace) -> None:
    language = open_language(name[:2], arguments.data, arguments.work)
    folder, settings = arguments.work / "students" / name, PARTS[name]
    shards = [*gold(language, GOLD_REPEATS[folder.name]), *labelled(language, "by-teacher")]
    if folder.name == "lm":
        shards += labelled(language, "by-student")
    else:
        shards += [Shard(own, 2) for own in language.parser_shards() if own.name == "short"]
        shards += labelled(language, "retyped")
    build = partial(untrained, shards, language)
    train_stage(folder, settings, build, shards, language, arguments, MuonTask)


if __name__ == "__main__":
    given = parse_arguments(__doc__, part={"choices": PARTS, "required": True})
    # With AMX, oneDNN then multiplies in bfloat16, and training is about a quarter faster.
    os.environ.setdefault("ONEDNN_DEFAULT_FPMATH_MODE", "BF16")
    train_student(given.part, given)

"""Train the English teacher: a parser that reads through a pretrained encoder.

    python recipes/teacher.py DATA WORK

It learns from all the treebanks with the encoder frozen, which is quick, and then from mctb-en with
the encoder fine-tuned. It is left in WORK/tuned. Repeat the command to resume a stopped run.
"""

from dataclasses import replace
from pathlib import Path

import torch
from arguments import parse_arguments
from stages import train_stage
from treebanks import Treebanks

import treewise
from treewise import TrainSettings
from treewise.rnng.network import RNNG

FROZEN = TrainSettings(encoder="FacebookAI/roberta-base", epochs=6)
TUNED = TrainSettings(epochs=2, batch_size=24, learning_rate=0.001, dropout_ramp=0)
_ENCODER_SHARE = 0.05  # of that rate


def thawed(folder: Path) -> RNNG:
    """Return a saved parser with its frozen encoder set free to learn."""
    frozen = RNNG.load(folder, torch.device("cpu"))
    shape = replace(frozen.architecture, fine_tune=True, encoder_layers=frozen.encoder.layers)
    network = RNNG(shape, frozen.vocabulary, frozen.transitions.labels, frozen.tags)
    network.load_state_dict(frozen.state_dict(), strict=False)
    network.encoder.set_rate(_ENCODER_SHARE)
    return network


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    banks, work = Treebanks(arguments.data), arguments.work
    first = work / "teacher"
    treewise.train_parser(
        banks.general(), dev=banks.dev, output=first, settings=FROZEN, resume=True
    )
    gold = banks.read("mctb-en/train")
    train_stage(work / "tuned/parser", TUNED, lambda _: thawed(first / "parser"), gold, banks.dev)
    print(treewise.evaluate_parser(treewise.load(work / "tuned"), arguments.data / "mctb-en/dev"))

"""Rebuild the bundled English sentiment part from the Stanford Sentiment Treebank.

    python recipes/sentiment.py SST WORK

SST holds train.txt and dev.txt. WORK keeps the checkpoint, so a stopped run resumes when the
command is repeated. The result replaces src/treewise/models/en/sentiment.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch
from english import BUNDLED

import treewise
from treewise.nn.parts import load_part, save_part

CREDITS = [
    "Stanford Sentiment Treebank: Socher, Perelygin, Wu, Chuang, Manning, Ng and Potts 2013, and "
    "its annotators (published for research; no licence stated)"
]

if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("sst", type=Path)
    options.add_argument("work", type=Path)
    arguments = options.parse_args()
    torch.set_num_threads(1)
    train, dev = (arguments.sst / f"{split}.txt" for split in ("train", "dev"))
    treewise.train_sentiment(train, dev=dev, output=arguments.work, resume=True)

    part = load_part(arguments.work / "sentiment")
    card = {key: value for key, value in part.card.items() if key != "history"}
    for split, described in card["data"].items():
        described["sources"] = [f"sst/{split}.txt"]
    card |= {"command": "python recipes/sentiment.py SST WORK", "credits": CREDITS}
    card["limits"] = "learnt from single sentences of film reviews"
    halved = {key: value.half() for key, value in part.weights.items()}
    save_part(BUNDLED, "sentiment", replace(part, weights=halved, card=card))

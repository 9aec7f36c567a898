"""Rebuild the bundled English model from the public treebanks.

    python recipes/english.py DATA WORK

DATA holds mctb-en/, masc/ and gum/. WORK keeps the checkpoints, so a stopped run resumes when the
command is repeated. The result replaces src/treewise/models/en.
"""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import torch
from harmonise import harmonise

import treewise
from treewise.nn.parts import StoredPart, fingerprint, load_part, save_part, update_card
from treewise.rnng.network import RNNG
from treewise.training.checkpoint import checkpoint_path, read_position
from treewise.training.corpus import Corpus
from treewise.training.loop import Regimen, Run, Trainer
from treewise.training.tasks import RNNGTask

BUNDLED = Path(__file__).parents[1] / "src" / "treewise" / "models" / "en"
SETTINGS = {
    "parser": treewise.TrainSettings(epochs=16, batch_size=32, reader_hidden=160, dropout_ramp=0),
    "lm": treewise.TrainSettings(epochs=12, batch_size=32, hidden=192),
}
FINISH = Regimen(epochs=4, batch_size=32, learning_rate=0.001)
CREDITS = [
    "mctb-en: Yang, Cui, Ning, Wu and Zhang 2022 (MIT)",
    "MASC: the Manually Annotated Sub-Corpus of the American National Corpus (CC BY 3.0 US)",
    "GUM: Zeldes 2017 and its annotators (CC BY 4.0; texts CC BY or CC BY-SA); its trees are "
    "parser output from gold tags",
]


def harmonised(*folders: Path) -> list[treewise.Tree]:
    return [tree for tree in map(harmonise, treewise.read_trees(folders)) if tree]


def train(data: Path, work: Path) -> None:
    dev = harmonised(data / "mctb-en" / "dev")
    held_out = {tuple(tree.leaves()) for tree in dev}
    trees = harmonised(data / "mctb-en" / "train", data / "masc", data / "gum" / "train")
    trees = [tree for tree in trees if tuple(tree.leaves()) not in held_out]
    mixed = work / "mixed"
    treewise.train_parser(trees, dev=dev, output=mixed, settings=SETTINGS["parser"], resume=True)
    gold = harmonised(data / "mctb-en" / "train")
    finish(mixed / "parser", [t for t in gold if tuple(t.leaves()) not in held_out], dev, work)
    treewise.train_lm(trees, dev=dev, output=work, settings=SETTINGS["lm"], resume=True)


def finish(begun: Path, trees: list[treewise.Tree], dev: list[treewise.Tree], work: Path) -> None:
    """Train the parser a little further on mctb-en alone, and average it with how it began."""
    network = RNNG.load(begun, torch.device("cpu")).requires_grad_()

    def store(part: StoredPart) -> None:
        save_part(work / "further", "parser", part)

    trainer = Trainer(RNNGTask(network, Corpus(trees, []), Corpus(dev, []), store), FINISH)
    path = checkpoint_path(work / "further", "parser")
    position = read_position(path, {}) if path.exists() else None
    Run("parser", trainer, path, {}, position, quiet=False).train()
    before, after = load_part(begun), load_part(work / "further" / "parser")
    mean = {name: (value + after.weights[name]) / 2 for name, value in before.weights.items()}
    card = {key: value for key, value in before.card.items() if key not in ("dev", "saved_at")}
    card["averaged_with_further_training"] = {"data": "mctb-en/train", **asdict(FINISH)}
    save_part(work, "parser", replace(before, weights=mean, card=card))


def bundle(data: Path, work: Path) -> None:
    """Copy the parts with their weights in half precision, and complete their cards."""
    for name in SETTINGS:
        part = load_part(work / name)
        card = {key: value for key, value in part.card.items() if key != "history"}
        card["data"]["train"]["sources"] = ["mctb-en/train", "masc", "gum/train"]
        card["data"]["dev"]["sources"] = ["mctb-en/dev"]
        card |= {"command": "python recipes/english.py DATA WORK", "credits": CREDITS}
        halved = {key: value.half() for key, value in part.weights.items()}
        save_part(BUNDLED, name, replace(part, weights=halved, card=card))
    pair = [fingerprint(BUNDLED / name) for name in SETTINGS]
    update_card(BUNDLED / "lm", {"reranking": card["reranking"] | {"parts": pair}})

    model, dev = treewise.load(BUNDLED), data / "mctb-en" / "dev"
    scores = {
        f"{method}_f1": round(treewise.evaluate_parser(model, dev, method=method).f1, 2)
        for method in ("greedy", "rerank")
    }
    update_card(BUNDLED / "parser", {"mctb-en/dev as published": scores})
    print(scores)


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("work", type=Path)
    options.add_argument("--threads", type=int, default=1)
    arguments = options.parse_args()
    torch.set_num_threads(arguments.threads)
    train(arguments.data, arguments.work)
    bundle(arguments.data, arguments.work)

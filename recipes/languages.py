"""The gold trees and the encoder of each language."""

from pathlib import Path

from harmonise import harmonise, mend

import treewise
from treewise import Tree
from treewise.text.conventions import Conventions

ENCODERS = {"en": "FacebookAI/roberta-base", "zh": "google-bert/bert-base-chinese"}
ENGLISH = Conventions(tokenizer="english", split_hyphens=True, split_unmarked=True)
_CRAFT_ONLY = {"CAPTION", "HEADING", "TITLE", "CIT"}


def _english(folder: Path) -> list[Tree]:
    return [tree for tree in map(harmonise, treewise.read_trees(folder)) if tree]


def gold_trees(language: str, data: Path) -> tuple[list[Tree], list[Tree]]:
    """Return the training trees, with no sentence of the dev split, and that split."""
    if language == "zh":
        train, dev = (treewise.read_trees(data / "mctb-zh" / own) for own in ("train", "dev"))
    else:
        craft = [
            tree
            for tree in _english(data / "craft/train")
            if tree.label == "S" and not _CRAFT_ONLY & {node.label for node in tree.subtrees()}
        ]
        # One sentence is Lewis Carroll's, whose book is a common stimulus.
        train = [tree for tree in _english(data / "mctb-en/train") if "Alice" not in tree.leaves()]
        train += [*_english(data / "masc"), *_english(data / "gum/train"), *craft[::5]]
        train, dev = [*filter(None, map(mend, train))], _english(data / "mctb-en/dev")
    held_out = {tuple(tree.leaves()) for tree in dev}
    return [tree for tree in train if tuple(tree.leaves()) not in held_out], dev

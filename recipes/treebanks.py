"""The English treebanks, harmonised, with no dev sentence among the training trees."""

from pathlib import Path

from harmonise import harmonise

import treewise
from treewise import Tree

_CRAFT_ONLY = {"CAPTION", "HEADING", "TITLE", "CIT"}


class Treebanks:
    """`data` holds mctb-en/, masc/, gum/ and craft/."""

    def __init__(self, data: Path) -> None:
        self._data, self.held_out = data, set()
        self.dev = self.read("mctb-en/dev")
        self.held_out = {tuple(tree.leaves()) for tree in self.dev}

    def read(self, *folders: str) -> list[Tree]:
        trees = map(harmonise, treewise.read_trees([self._data / folder for folder in folders]))
        return [tree for tree in trees if tree and tuple(tree.leaves()) not in self.held_out]

    def general(self) -> list[Tree]:
        """Return mctb-en twice over, as its conventions are the ones to learn; MASC; and GUM."""
        return self.read("mctb-en/train") * 2 + self.read("masc", "gum/train")

    def scientific(self) -> list[Tree]:
        """Return every fifth of CRAFT's plain sentences, without its captions and citations."""
        return [
            tree
            for tree in self.read("craft/train")
            if tree.label == "S" and not _CRAFT_ONLY & {node.label for node in tree.subtrees()}
        ][::5]

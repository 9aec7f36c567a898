"""Parse the sentences in WORK/LANGUAGE/sentences with the large parser, or the small one.

    python recipes/label.py DATA WORK --language en --by teacher

The teacher takes the first files of each genre, and the small parser those not yet labelled. The
model-labelled trees go to WORK/en/labelled, and as shards to WORK/en/by-teacher or
WORK/en/by-student. Some of the teacher's English trees also go to WORK/en/retyped, as they would
be typed in chat.
"""

import math
import random
import shutil
from argparse import Namespace
from functools import cache, partial
from pathlib import Path

import languages
from arguments import newest_part, parse_arguments
from precision import speed_up
from processes import for_each
from shards import write_shard

import treewise
from treewise import Tree
from treewise.backend.runtime import find_device
from treewise.core.files import read_lines
from treewise.rnng.decoding import greedy_trees
from treewise.rnng.network import RNNG

_TEACHER_FILES = 3  # of each genre
_ENGLISH_TEACHER_FILES = {"fiction": 3, "oanc": 2, "speeches": 1, "textbooks": 1}
_ENGLISH_TEACHER_FILES |= {"wikipedia": 1, "simple-wikipedia": 1}
_MOST_FILES = {"wikipedia": 8, "simple-wikipedia": 10, "fiction": 20}
"""These genres would otherwise be three quarters of the English text."""
_RETYPED = 0.1
_CLITICS = {"n't": "nt", "'s": "s", "'m": "m", "'ve": "ve", "'re": "re"}


def retyped(tree: Tree, draw: random.Random) -> Tree:
    """Retype a sentence as in chat: with no closing mark, and often no capitals or apostrophes."""

    def retype(node: Tree, below: list[Tree]) -> Tree:
        if node.word is None:
            return Tree(node.label, below)
        word = node.word.replace("’", "'")
        return Tree(node.label, word if "RB-" in word else _CLITICS.get(word, word.lower()))

    if len(tree.children) > 1 and tree.children[-1].label == ".":
        tree = Tree(tree.label, tree.children[:-1])
    return tree.fold(retype) if draw.random() < 0.5 else tree


@cache
def _parser(folder: Path, device: str) -> RNNG:
    parser = RNNG.load(folder, find_device(device))
    if parser.architecture.encoder:
        speed_up(parser.encoder.network, find_device(device))
    return parser


def label_file(work: Path, labels: list[str], arguments: Namespace, path: Path) -> None:
    model = f"{work.name}-large" if arguments.by == "teacher" else work.name
    parser = _parser(newest_part(f"{model}/parser", arguments), arguments.device)
    trees = greedy_trees(parser, [line.split() for line in read_lines(str(path))])
    if model == "en-large":
        draw, some = random.Random(0), trees[-1 - int(_RETYPED * len(trees)) :]
        write_shard(work / "retyped" / path.stem, [retyped(t, draw) for t in some], labels)
    treewise.write_trees(trees, work / "labelled" / f"{path.stem}.mrg")
    shutil.rmtree(work / "by-student" / path.stem, ignore_errors=True)  # the teacher's replace them
    write_shard(work / f"by-{arguments.by}" / path.stem, trees, labels)
    print(path.stem, flush=True)


def needs_labels(path: Path, work: Path, by: str) -> bool:
    genre, _, number = path.stem.rpartition("-")
    if by == "teacher":
        most = (_ENGLISH_TEACHER_FILES if work.name == "en" else {}).get(genre, _TEACHER_FILES)
    else:
        most = _MOST_FILES.get(genre, math.inf)
    done = any((work / f"by-{own}" / path.stem).exists() for own in (by, "teacher"))
    return int(number) < most and not done


def label_text(language: languages.Language, arguments: Namespace) -> None:
    (language.work / "labelled").mkdir(exist_ok=True)
    paths = sorted((language.work / "sentences").iterdir(), key=lambda path: path.stem[-3:])
    paths = [path for path in paths if needs_labels(path, language.work, arguments.by)]
    for_each(partial(label_file, language.work, language.labels, arguments), paths, arguments)


if __name__ == "__main__":
    by = {"choices": ("teacher", "student"), "required": True}
    given = parse_arguments(__doc__, language=languages.FLAG, by=by)
    label_text(languages.open_language(given.language, given.data, given.work), given)

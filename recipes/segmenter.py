"""Train the bundled Chinese segmenter on mctb-zh. This needs the `zh` extra.

    python recipes/segmenter.py DATA [--hold-out]

The result replaces src/treewise/text/chinese_segmenter.npz; benchmarks/chinese_words.py scores it.
--hold-out writes nothing: it scores each domain of the dev split after training on the others.
"""

import re
from pathlib import Path

import cyclopts
from languages import gold_trees
from segment_crf import train
from segmented import raw_text, read_words, word_f1

from treewise.core.escapes import unescape
from treewise.text.chinese import simplify
from treewise.text.chinese_segmenter import BUNDLED
from treewise.text.conventions import Conventions
from treewise.text.folding import fold_characters
from treewise.text.tokens import tokenize

_JIEBA = Conventions(tokenizer="chinese", split_hyphens=True, segmenter="jieba")
_CORNER_QUOTES = str.maketrans("「」『』", "“”‘’")


def plain(words: list[str]) -> str:
    """Join words, in the script, character forms and quotation marks that a model reads."""
    return simplify(fold_characters(unescape(" ".join(words)))).translate(_CORNER_QUOTES)


def harmonised(words: list[str]) -> list[str]:
    """Write 这个 and 那个 as one word each. The treebank mostly does, but cuts a fifth of them."""
    return re.sub(r"(?<!\S)([这那]) 个(?!\S)", r"\1个", plain(words)).split()


def score_unseen_domains(treebank: Path) -> None:
    paths = sorted((treebank / "train").iterdir())
    print("domain\ttreebank\tjieba and rules")
    for path in paths:
        segmenter = train([harmonised(x) for own in paths if own != path for x in read_words(own)])
        dev = [plain(words).split() for words in read_words(treebank / "dev" / path.name)]
        texts = [*map(raw_text, dev)]
        ours = [[word for run in text.split() for word in segmenter.segment(run)] for text in texts]
        jieba = [[token.text for token in tokenize(text, _JIEBA)] for text in texts]
        print(path.name, *(f"{word_f1(dev, found):.1f}" for found in (ours, jieba)), sep="\t")


def main(data: Path, *, hold_out: bool = False) -> None:
    if hold_out:
        score_unseen_domains(data / "mctb-zh")
    else:
        train([harmonised(tree.leaves()) for tree in gold_trees("zh", data)[0]]).save(BUNDLED)


if __name__ == "__main__":
    cyclopts.App(help=__doc__, default_command=main)()

"""How far Lu's indices move between gold trees and each model's parses of the same tokens.

python benchmarks/l2sca_agreement.py DATA/mctb-en/dev [--models en en-large] [--sentences 20]

It prints a Markdown table. The indices are of the whole treebank. For the correlations, each run of
--sentences sentences stands for an essay.
"""

import argparse
from statistics import correlation

import treewise
from treewise.corpus.l2sca import RATIOS


def indices(trees: list[treewise.Tree], size: int) -> list[dict[str, float]]:
    """Return the indices of all the trees, and then those of each essay."""
    texts = [trees, *(trees[start : start + size] for start in range(0, len(trees), size))]
    return [treewise.measure_trees(text, l2sca=True)[0] for text in texts]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank")
    options.add_argument("--models", nargs="+", default=["en", "en-large"])
    options.add_argument("--sentences", type=int, default=20)
    arguments = options.parse_args()
    trees = treewise.read_trees(arguments.treebank)
    gold, *gold_essays = indices(trees, arguments.sentences)
    header, rows = ["Index", "Gold"], {name: [f"`{name}`", f"{gold[name]:.2f}"] for name in RATIOS}
    for model in arguments.models:
        parses = treewise.load(model).parse([tree.leaves() for tree in trees], input="tokens")
        whole, *essays = indices([parse.tree for parse in parses], arguments.sentences)
        header += [f"`{model}`", "Change", "r"]
        for name, row in rows.items():
            r = correlation([own[name] for own in gold_essays], [own[name] for own in essays])
            row += [f"{whole[name]:.2f}", f"{whole[name] / gold[name] - 1:+z.1%}", f"{r:.2f}"]
    for row in (header, ["---"] * len(header), *rows.values()):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

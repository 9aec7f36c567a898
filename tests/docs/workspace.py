"""A folder with every file that the manual's examples name."""

import json
import shutil
from pathlib import Path

import openpyxl

from tests.support import toy_treebank

_TEXT = "The old dog sees the cats. The cooks like the birds with the ship.\n"
_SENTIMENT = (
    "(3 (2 It) (3 (2 is) (4 good)))\n(1 (2 It) (1 (2 is) (0 bad)))\n(2 (2 It) (2 is))\n"
    "(4 (3 very) (4 good))\n(0 (1 very) (0 bad))\n"
)
_CONLLU = """\
# text = Ayşe dün yeni bir kitap aldı.
1\tAyşe\t_\tPROPN\t_\t_\t6\tnsubj\t_\t_
2\tdün\t_\tNOUN\t_\t_\t6\tobl\t_\t_
3\tyeni\t_\tADJ\t_\t_\t5\tamod\t_\t_
4\tbir\t_\tDET\t_\t_\t5\tdet\t_\t_
5\tkitap\t_\tNOUN\t_\t_\t6\tobj\t_\t_
6\taldı\t_\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No
7\t.\t_\tPUNCT\t_\t_\t6\tpunct\t_\t_

"""
_ITEMS = [
    ("item", "condition", "region", "text", "sentence"),
    (1, "short", 1, "The dog", "The dog ran."),
    (1, "short", 2, "ran.", "It ran."),
    (1, "long", 1, "The old dog", "The old dog ran."),
    (1, "long", 2, "ran.", "He ran."),
]
_GARDEN_PATHS = [("item", "condition", "from_target", "surprisal", "surprisal_gpt2")] + [
    (1, f"{kind}_{form}", 0, 9, 8) for kind in ("NPS", "NPZ", "MVRR") for form in ("AMB", "UAMB")
]
_REVIEWS = [("review", "stars")] + [
    (f"The {thing} is {quality}.", stars)
    for thing in ("plot", "cast", "music", "end", "script")
    for quality, stars in (("dull", "negative"), ("fine", "positive"))
]


def _write_table(path, rows):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


def _suite():
    regions = lambda verb: [{"region_number": 1, "content": f"The dog {verb}"}]  # noqa: E731
    conditions = [{"condition_name": verb, "regions": regions(verb)} for verb in ("is", "are")]
    return {
        "meta": {"name": "number"},
        "predictions": ["(1;%is%) < (1;%are%)"],
        "items": [{"item_number": 1, "conditions": conditions}],
    }


def fill(folder: Path, model: Path) -> None:
    """`model` is a trained model of the toy treebank."""
    trees = [f"{tree}\n" for tree in toy_treebank(50, seed=2)]
    files = {"train/a.mrg": trees[:40], "dev/a.mrg": trees[40:45], "test/a.mrg": trees[45:]}
    files |= dict.fromkeys(("gold.mrg", "parsed.mrg"), trees[:7])
    files |= dict.fromkeys(("train.txt", "dev.txt", "labelled.txt"), _SENTIMENT)
    for name in ("sentences", "stimuli", "novel", "corpus", "reviews"):
        files[f"{name}.txt"] = _TEXT.replace(". ", ".\n")
    files["texts/a.txt"] = "I saw the dog that barked. The book she wrote is long.\n"
    files["words.txt"] = "the dog sees the cats .\n"
    files["suites/number.json"] = json.dumps(_suite())
    files["blimp/a.jsonl"] = json.dumps({"sentence_good": "It is.", "sentence_bad": "It are."})
    for name, count in {"train": 9, "dev": 2, "test": 2}.items():
        files[f"tr_boun-ud-{name}.conllu"] = _CONLLU * count
    files["raw/a.txt"] = "Ali dün yeni bir kitap aldı.\n"
    files["turblimp/a.csv"] = "good_sentence;bad_sentence\nAyşe kitap aldı.;Ayşe kitap aldım.\n"
    files["meco-tr.csv"] = "trialid,ianum,ia\n1,1,Ayşe\n1,2,kitap\n1,3,aldı.\n"
    timed = [(word, k // 30, k % 30) for k, word in enumerate(f"{'The dog ran. ' * 20}".split())]
    files["all_stories.tok"] = ["word\titem\tzone\n", *("{}\t{}\t{}\n".format(*w) for w in timed)]
    files["processed_wordinfo.tsv"] = ["item\tzone\tmeanItemRT\n"] + [
        f"{item}\t{zone}\t{300 + zone * zone % 17}\n" for _, item, zone in timed
    ]
    for name, lines in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("".join(lines))

    tables = {
        "words.csv": [("story", "word"), *((1, word) for word in _TEXT.split())],
        "scored.csv": [(*row, "surprisal" if row[0] == "item" else 9) for row in _ITEMS],
        "essays.csv": [("id", "level", "essay"), (1, "A2", "i like school.it is fun.")],
        "garden-paths.csv": _GARDEN_PATHS,
        **dict.fromkeys(("items.csv", "items.xlsx"), _ITEMS),
        **dict.fromkeys(("reviews.csv", "reviews.xlsx", "held-out.csv"), _REVIEWS),
    }
    for name, rows in tables.items():
        _write_table(folder / name, rows)
    shutil.copytree(model, folder / "my-model")

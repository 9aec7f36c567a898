"""Have the teacher parse a sample of the raw text, after recipes/teacher.py.

    python recipes/label.py DATA WORK

The model-labelled trees go to WORK/labelled, a file at a time, so a stopped run resumes when the
command is repeated. Two copies can run at once, one of them with --backwards.
"""

import random
import re
from pathlib import Path

from arguments import parse_arguments
from treebanks import Treebanks

import treewise
from treewise.core.files import read_lines, replacing
from treewise.nn.products import bfloat16_products, has_bfloat16
from treewise.nn.runtime import find_device, keep_freed_memory
from treewise.text.conventions import Conventions
from treewise.text.sentences import read_sentences

SAMPLE, SENTENCES_EACH = 80_000, 2000
FILES = 40
"""How much of the sample is labelled."""
SPEECHES = 0.25
"""Their share of the sample. They are the only modern prose, so count for more than their size."""
_LENGTHS = range(3, 46)
_NOT_PROSE = re.compile(r"[*|\[\]{}<>=]|\b[A-Z]{3,} [A-Z]{2,}\b|^Chapter ")


def prose(folder: Path, conventions: Conventions) -> list[str]:
    """Return a folder's distinct sentences of ordinary length, their tokens between spaces."""
    found = {}
    for path in sorted(folder.iterdir()):
        lines = (line.replace("_", "") for line in read_lines(str(path)))  # it marks italics
        for sentence in read_sentences(lines, "text", conventions):
            if len(sentence.tokens) in _LENGTHS and not _NOT_PROSE.search(sentence.text):
                found[" ".join(sentence.words)] = None
    return list(found)


def sample(data: Path, conventions: Conventions) -> list[str]:
    draw = random.Random(0)
    held_out = {" ".join(words) for words in Treebanks(data).held_out}
    speeches, fiction = (
        [own for own in prose(data / "text" / kind, conventions) if own not in held_out]
        for kind in ("speeches", "fiction")
    )
    chosen = draw.sample(speeches, min(len(speeches), int(SAMPLE * SPEECHES)))
    chosen += draw.sample(fiction, SAMPLE - len(chosen))
    draw.shuffle(chosen)
    return chosen


if __name__ == "__main__":
    arguments = parse_arguments(__doc__, backwards={"action": "store_true"})
    keep_freed_memory()
    teacher, listed = treewise.load(arguments.work / "tuned"), arguments.work / "sentences.txt"
    if not listed.exists():
        with replacing(listed) as stream:
            stream.write("\n".join(sample(arguments.data, teacher.conventions("parser"))).encode())
    sentences = list(read_lines(str(listed)))
    (arguments.work / "labelled").mkdir(exist_ok=True)
    for number in sorted(range(FILES), reverse=arguments.backwards):
        path = arguments.work / "labelled" / f"{number:03}.txt"
        if not path.exists():
            own = sentences[number * SENTENCES_EACH :][:SENTENCES_EACH]
            with bfloat16_products(has_bfloat16(find_device("cpu"))):
                parses = teacher.parse(own, input="tokens")
            treewise.write_trees([parse.tree for parse in parses], path)
            print(path, flush=True)

"""Choose the raw English sentences to learn from.

    python recipes/sentences.py DATA WORK

They go to WORK/sentences/GENRE-NNN.txt, a thousand to a file, shuffled within each genre.
"""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from arguments import parse_arguments
from cards import PARSED_REVIEWS
from languages import ENGLISH
from sentiment_texts import table

from treewise.core.files import read_lines
from treewise.text.sentences import read_sentences

_FILE_SENTENCES = 1000
_LENGTHS = range(2, 71)
_NOT_PROSE = re.compile(r"[*|\[\]{}<>=]|\b[A-Z]{3,} [A-Z]{2,}\b|^Chapter |\([\s,;]*\)|\( ?[,;]")


def prose(lines: Iterable[str]) -> Iterator[str]:
    lines = (line.replace("_", "") for line in lines)  # it marks italics
    for sentence in read_sentences(lines, "text", ENGLISH):
        if len(sentence.tokens) in _LENGTHS and not _NOT_PROSE.search(sentence.text):
            yield sentence.text


if __name__ == "__main__":
    given = parse_arguments(__doc__)
    (folder := given.work / "sentences").mkdir(parents=True, exist_ok=True)
    genres = {
        genre.name: chain(*(chain(read_lines(str(path)), [""]) for path in genre.iterdir()))
        for genre in (given.data / "text").iterdir()
    }
    for name in PARSED_REVIEWS:
        genres[name] = chain(*((row["text"], "") for row in table(given.data, name)))
    for genre, lines in genres.items():
        own = sorted({*prose(lines)})
        random.Random(0).shuffle(own)
        for number, first in enumerate(range(0, len(own), _FILE_SENTENCES)):
            text = "\n".join(own[first : first + _FILE_SENTENCES]) + "\n"
            (folder / f"{genre}-{number:03}.txt").write_text(text, encoding="utf-8")

"""What each bundled model says of some everyday sentences, which a language model wrote.

When weights change, `python -m tests.golden.outputs MODEL...` records them again. Read the diff.
"""

import json
import sys
from pathlib import Path

import treewise

HERE = Path(__file__).parent
WORK = {
    "en": ("greedy", "rerank", "log_prob", "surprisal", "measures", "generate", "sentiment"),
    "en-large": ("greedy", "rerank", "log_prob", "surprisal", "measures", "sentiment"),
    "en-large-top-down": ("log_prob", "surprisal", "measures"),
    "zh": ("greedy", "rerank", "log_prob", "surprisal", "measures", "generate", "sentiment"),
    "zh-large": ("greedy",),
}
_MEASURES = ("syntactic_surprisal", "next_word_entropy", "open_phrases", "top_down", "bottom_up")


def recorded(name):
    return json.loads((HERE / f"{name}.json").read_bytes())


def output(model, name, work):
    """Return a list with an item for each sentence."""
    sentences = (HERE / f"{name[:2]}.txt").read_text("utf-8").splitlines()
    if work in ("greedy", "rerank"):
        return [str(parse.tree) for parse in model.parse(sentences, method=work)]
    if work == "log_prob":  # of the small parser's trees, so that no large parser is needed
        return model.log_prob(recorded(name[:2])["greedy"])
    if work == "surprisal":
        return [[token.surprisal for token in own.tokens] for own in model.surprisal(sentences)]
    if work == "measures":
        measured = model.surprisal(sentences[:5], measures=_MEASURES)
        return [[getattr(t, m) for t in own.tokens for m in _MEASURES] for own in measured]
    if work == "generate":
        return [str(own.tree) for own in model.generate(12, max_words=20)]
    return [list(own.probabilities) for own in model.sentiment(sentences)]


def _record(name):
    model, blocks = treewise.load(name), []
    for work in WORK[name]:
        items = json.loads(
            json.dumps(output(model, name, work)), parse_float=lambda text: round(float(text), 4)
        )
        lines = ",\n".join(json.dumps(item, ensure_ascii=False) for item in items)
        blocks.append(f'"{work}": [\n{lines}\n]')
        (HERE / f"{name}.json").write_text("{\n" + ",\n".join(blocks) + "\n}\n", "utf-8")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        _record(name)

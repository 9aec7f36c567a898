"""Surprisal of 1,000 tokens as one line with no punctuation, against the same text in sentences.

python benchmarks/long_line.py TREES [MODEL]
"""

import resource
import sys
import time
from itertools import accumulate

import treewise
from treewise.cli.shared import Machine

TOKENS = 1000


def main() -> None:
    Machine().prepare()
    model = treewise.load(*sys.argv[2:])
    sentences = [tree.leaves() for tree in treewise.read_trees(sys.argv[1])[::5]]
    line = [word for own in sentences for word in own if any(map(str.isalnum, word))][:TOKENS]
    count = sum(total < TOKENS for total in accumulate(map(len, sentences)))

    def speed(texts: list[list[str]]) -> float:
        start = time.perf_counter()
        assert all(own.status == "ok" for own in model.surprisal(texts, input="tokens"))
        return sum(map(len, texts)) / (time.perf_counter() - start)

    speed(sentences[:2])
    ordinary, long = speed(sentences[:count]), speed([line])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"sentences {ordinary:.0f} tokens/s; one line {long:.0f}: {ordinary / long:.1f} times")
    print(f"peak memory {peak * (1 if sys.platform == 'darwin' else 1024) / 1e9:.2f} GB")


if __name__ == "__main__":
    main()

"""How likely a claim is to be one that an annotator would mark: a logistic regression.

It reads the parse and the probabilities of the polarities, so it suits any sentiment part.
recipes/opinions.py learns the weights. Run it after any change to the features or the claims.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np

from treewise.sentiment.opinion_patterns import Claim
from treewise.sentiment.parse_nodes import NOUNS, Nodes, ParseNode

WEIGHTS = Path(__file__).with_suffix(".npz")
Weights = Mapping[str, float]

_LEAD = 1 / 3  # of one polarity's probability over the other's, below which a claim is a fact
_MENTION_LEAD = 0.6  # the same for a whole sentence, which may lean one way from facts alone
_AS_ENGLISH = {"IP": "S", "VA": "JJ", "VV": "VBZ", "AD": "RB", "NR": "NNP", "P": "IN", "PU": ","}


def readings(claim: Claim) -> list[Nodes]:
    """Return what is classified: the words, they and the target, the target, and the sentence."""
    return [claim.said, [*claim.said, *claim.target], claim.target, [_root(claim)]]


@dataclass(frozen=True)
class Judged:
    """A claim, with what the sentiment network made of it."""

    claim: Claim
    probabilities: Sequence[Sequence[float]]
    """For each of the `readings`, those of the negative and the positive classes, summed."""

    @property
    def polarity(self) -> list[float]:
        """The mean without the target and with it, which tells *low price* from *low quality*."""
        return [(a + b) / 2 for a, b in zip(*self.probabilities[:2], strict=True)]

    @property
    def sentiment(self) -> str:
        return "positive" if self.polarity[1] > self.polarity[0] else "negative"

    @property
    def lead(self) -> float:
        return max(self.polarity) - min(self.polarity)

    @property
    def is_polar(self) -> bool:
        if self.claim.relation == "mentioned":  # *nightmare* judges, and is not judged
            return self.lead >= _MENTION_LEAD > max(self.probabilities[2])
        return self.lead >= _LEAD and max(self.polarity) >= 0.5

    def chance(self, weights: Weights, with_words: bool = True) -> float:
        names = [*self.features, *(self.target_words if with_words else ())]
        return 1 / (1 + math.exp(-sum(weights.get(name, 0) for name in names)))

    @cached_property
    def features(self) -> list[str]:
        """The names of the features that hold in any domain."""
        sign = 1 if self.sentiment == "positive" else -1
        leads = [round(4 * sign * (good - bad)) for bad, good in self.probabilities]
        return [
            *_of_parse(self.claim),
            *(f"reading {k} {lead}" for k, lead in enumerate(leads)),
            f"lead {round(4 * self.lead)}",
            f"sentence {self.sentiment} {leads[-1]}",
            self.sentiment,
        ]

    @property
    def target_words(self) -> list[str]:
        """The names of the features that hold only of the domains that were learnt from."""
        *rest, head = (own.word.removesuffix("s") for own in _words(self.claim.target))
        kind = "verb" if self.claim.relation in ("verb", "infinitive") else "noun"
        return [f"word {kind} {head}", *(f"word before {own}" for own in rest)]


def _of_parse(claim: Claim) -> list[str]:
    relation, first, last = claim.relation, claim.target[0], _words(claim.target)[-1]
    words, said, up = _root(claim).words(), _words(claim.said), [*first.ancestors()]
    over_said = {*claim.said[-1].ancestors()}
    climb = [*takewhile(lambda own: own not in over_said, up)]
    descent = [own for own in claim.said[-1].ancestors() if own not in up]
    opener = up[0].words()[0]
    before, after = words[: up[0].start][-1:], words[last.end :][:1]
    gap = max(said[0].start - last.end, first.start - said[-1].end, 0)
    nouns = [own.start for own in words if own.label in NOUNS]
    subject = claim.subject.words() if claim.subject else []
    is_pronoun = len(subject) == 1 and subject[0].label not in NOUNS
    by_relation = {
        "path": f"{_labels(up[: len(climb) + 1])} > {_labels(descent)}",
        "place": _labels(up[1:2]),
        "preposition": next((own.first_word for own in climb if own.label == "PP"), ""),
        "gap": gap.bit_length(),
        "length": len(said).bit_length(),
        "shape": _labels(claim.said[:3]),
        "subject": subject[0].word if is_pronoun else bool(subject),
        "copula": claim.is_copular,
    }
    return [
        "bias",
        relation,
        *(f"{name} {relation} {value}" for name, value in by_relation.items()),
        *(f"clause {own.first_word}" for own in up if own.label == "SBAR"),
        f"tag {_labels([last])}",
        f"target length {min(len(claim.target), 4)}",
        f"nouns {int(2 * math.log2(1 + len(nouns)))}",
        f"nouns before {min(sum(start < first.start for start in nouns), 6)}",
        f"above {_labels(up[1:4])}",
        f"depth {min(len(up), 10)}",
        f"determiner {opener.word if opener.label in ('DT', 'PRP$') else _labels([opener])}",
        f"before {''.join(own.word for own in before if own.label not in NOUNS)}",
        f"after {''.join(own.word for own in after if own.label not in NOUNS)}",
        f"tag after {_labels(after)}",
        f"negated {any(own.negates for own in said)}",
        f"modal {any(own.label == 'MD' for own in said)}",
        f"repeated {sum(own.word == last.word for own in words) > 1}",
    ]


def _root(claim: Claim) -> ParseNode:
    return [*claim.target[0].ancestors()][-1]


def _words(nodes: Nodes) -> list[ParseNode]:
    return [word for own in nodes for word in own.words()]


def _labels(nodes: Nodes) -> str:
    """Return the nodes' labels, a run of one label once."""
    return " ".join(own for own, _ in groupby(_AS_ENGLISH.get(o.label, o.label) for o in nodes))


@cache
def bundled_weights() -> Weights:
    with np.load(WEIGHTS) as saved:
        return dict(zip(saved["features"].tolist(), saved["weights"].tolist(), strict=True))

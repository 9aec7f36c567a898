"""Parsing: greedy, by reranking samples, and by beam search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from treewise.core.arrays import Floats
from treewise.core.options import FLATTEN, SearchConfig, fixed_widths
from treewise.outcomes import as_parse, over_usable
from treewise.results import Candidate, Parse
from treewise.rnng.decoding import propose
from treewise.rnng.generating import search, tag_words
from treewise.rnng.lexical import spelling
from treewise.rnng.network import RNNG
from treewise.rnng.scoring import mix, score_proposals, shortlists
from treewise.search.survivors import DEAD_BEAM, BeamOutputs
from treewise.text.sentences import Sentence
from treewise.transitions.base import TransitionSystem


@dataclass(frozen=True, slots=True)
class _Analyses:
    tags: list[str]
    actions: list[list[int]]
    scores: Floats
    parser_log_probs: Floats | None
    joint_log_probs: Floats | None


def parse_with_parser(
    parser: RNNG,
    generator: RNNG | None,
    sentences: Sequence[Sentence],
    *,
    samples: int,
    parser_weight: float,
    seed: int,
    nbest: int,
) -> list[Parse]:
    """Rank the parser's trees, with the generator if there is one.

    The greedy tree is a candidate too, and only a shortlist is rescored, unless the generator ranks
    alone as in the paper.
    """

    def analyse(texts: list[list[str]]) -> list[_Analyses | None]:
        if generator is None:
            found = propose(parser, texts, samples=samples, flatten=FLATTEN, seed=seed)
            return [_Analyses(f.tags, f.actions, f.log_probs, f.log_probs, None) for f in found]
        if parser_weight > 0:
            found = shortlists(parser, texts, samples, seed, nbest)
        else:
            found = propose(
                parser, texts, greedy=False, samples=samples, flatten=FLATTEN, seed=seed
            )
        analyses: list[_Analyses | None] = []
        joints = score_proposals(parser, generator, texts, found)
        for words, f, closed in zip(texts, found, joints, strict=True):
            joint = closed + spelling(generator, words, None).sum()
            scores = mix(joint, f.log_probs, parser_weight)
            analyses.append(_Analyses(f.tags, f.actions, scores, f.log_probs, joint))
        return analyses

    return _collect(sentences, analyse, parser.transitions, nbest, samples + 1)


def parse_with_beam(
    generator: RNNG,
    tagger: RNNG | None,
    sentences: Sequence[Sentence],
    beam: SearchConfig,
    nbest: int,
) -> list[Parse]:
    """Rank the ways in which the last word beam can end the sentence."""

    def analyse(texts: list[list[str]]) -> list[_Analyses | None]:
        searched = search(generator, texts, beam, BeamOutputs(last_actions=True, ending=True))
        tags = tag_words(generator, tagger, texts)
        analyses: list[_Analyses | None] = []
        for words, own_tags, (*_, last) in zip(texts, tags, searched, strict=True):
            if last is None or last.finished is None or last.finished_actions is None:
                analyses.append(None)
                continue
            actions = last.finished_actions
            joint = last.finished[: len(actions)] + spelling(generator, words, None).sum()
            analyses.append(_Analyses(own_tags, actions, joint, None, joint))
        return analyses

    return _collect(sentences, analyse, generator.transitions, nbest, fixed_widths(beam).widths[1])


def _collect(
    sentences: Sequence[Sentence],
    analyse: Callable[[list[list[str]]], list[_Analyses | None]],
    transitions: TransitionSystem,
    nbest: int,
    trees_each: int,
) -> list[Parse]:
    parses = []
    for sentence, found in over_usable(sentences, analyse, trees_each):
        best = (
            []
            if found is None
            else [
                Candidate(
                    tree=transitions.decode(found.actions[k], sentence.words, found.tags),
                    score=float(found.scores[k]),
                    parser_log_prob=_at(found.parser_log_probs, k),
                    joint_log_prob=_at(found.joint_log_probs, k),
                )
                for k in np.argsort(-found.scores, kind="stable")[:nbest].tolist()
            ]
        )
        parses.append(as_parse(sentence, best, DEAD_BEAM))
    return parses


def _at(values: Floats | None, index: int) -> float | None:
    return None if values is None else float(values[index])

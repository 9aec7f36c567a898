"""A trained parser or generator, with the words, labels and tags of more trees added."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from treewise.lexicon.carrying import carry_embedding, carry_rows, carry_softmax, rows_by_name
from treewise.lexicon.vocabulary import ABSENT, extend_vocabulary
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.labelling import NO_TREES, LabelledTrees
from treewise.rnng.network import RNNG
from treewise.rnng.presets import Plan
from treewise.rnng.task import count_symbols
from treewise.text.conventions import Conventions
from treewise.transitions.rules import FIRST_NT, START
from treewise.trees.normal import category
from treewise.trees.tree import Tree

_BY_LABEL = {
    "label_vectors": 1,
    "action_vectors": FIRST_NT - START,
    "actions.weight": FIRST_NT,
    "actions.bias": FIRST_NT,
    "look_ahead.action_offsets": FIRST_NT,
}
"""The weights with a row for each label, and how many other rows come first."""
_BY_TAG = ("tagger.weight", "tagger.bias")
_BY_NEXT_TAG = ("look_ahead.output.weight", "look_ahead.output.bias")


def extend_network(
    old: RNNG,
    plan: Plan,
    trees: Sequence[Tree],
    labelled: LabelledTrees = NO_TREES,
    conventions: Conventions | None = None,
) -> RNNG:
    """Return a network to train on `trees`, which begins with all that `old` has learnt."""
    found, tagged = count_symbols(trees, labelled)
    labels, generative = sorted({*old.labels, *found}), plan.architecture.generative
    tags = [] if generative else sorted({*old.tags, *(tag for _, tag in tagged)})
    weights = old.state_dict()
    if isinstance(old, BackboneRNNG):  # which splits text as it did when its token ends were learnt
        vocabulary = extend_vocabulary(old.vocabulary, tagged, min_count=plan.min_count)
        network: RNNG = BackboneRNNG(plan.architecture, vocabulary, labels, old.backbone)
    else:
        vocabulary = extend_vocabulary(
            old.vocabulary,
            tagged,
            min_count=plan.min_count,
            affix_words=plan.affix_words,
            spell=generative,
            resplit=True,
            conventions=conventions,
        )
        network = RNNG(plan.architecture, vocabulary, labels, tags, old.bert)
        weights |= _word_weights(old, network, tagged)
        for name in _BY_NEXT_TAG if plan.architecture.look_ahead else ():
            by_tag = _by_name(weights[name][:-1], old.words.tags, network.words.tags)
            weights[name] = torch.cat([by_tag, weights[name][-1:]])
        if plan.architecture.adapters and not old.architecture.adapters:
            weights = network.encoder.state_dict(prefix="encoder.") | weights
    for name, first in _BY_LABEL.items():
        if name in weights:
            by_label = _by_name(weights[name][first:], old.labels, labels)
            weights[name] = torch.cat([weights[name][:first], by_label])
    if not generative:
        weights |= {name: _by_name(weights[name], old.tags, tags) for name in _BY_TAG}
    network.load_state_dict(weights)
    return network


def _word_weights(old: RNNG, new: RNNG, tagged: Counter[tuple[str, str]]) -> dict[str, Tensor]:
    vocabularies = old.vocabulary, new.vocabulary
    weights = {"embedding.weight": carry_embedding(old.embedding.weight, *vocabularies)}
    if old.architecture.generative:
        softmax = carry_softmax(old.words, *vocabularies, tagged.total())
        weights |= {f"words.{name}": value for name, value in softmax.items()}
    return weights


def _by_name(table: Tensor, old: Sequence[str], new: Sequence[str]) -> Tensor:
    """Return a row for each new name. NP-SBJ begins as NP, and a wholly new one as the average."""
    rows = rows_by_name(old, new)
    rows = np.where(rows == ABSENT, rows_by_name(old, [*map(category, new)]), rows)
    if not len(old):
        return table.new_zeros(len(new), *table.shape[1:])
    return carry_rows(table, rows, table.mean(0))

"""Drawing sentences and their trees from the generator."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch

from treewise.core.errors import TreewiseError
from treewise.nn.levels import take
from treewise.nn.unknown import is_type, stand_in
from treewise.nn.vocabulary import Vocabulary
from treewise.options import BeamConfig
from treewise.rnng.beam import Wanted, search
from treewise.rnng.decoding import Words, pick
from treewise.rnng.network import RNNG
from treewise.rnng.pool import Pool
from treewise.trees.actions import REDUCE, SHIFT

_BATCH_SLOTS = 8_000
_SPELLING_TRIES = 50


@dataclass(slots=True)
class Draft:
    """A sentence as it is generated."""

    random: np.random.Generator
    words: list[str]
    actions: list[int] = field(default_factory=list)
    """Those of the prefix are here from the start."""
    position: int = 0
    cut_short: bool = False


def sample_sentences(
    generator: RNNG,
    count: int,
    prefix: Words,
    *,
    temperature: float,
    max_words: int,
    seed: int,
    beam: BeamConfig,
) -> list[Draft]:
    """Sample sentences. Each has its own random stream, so the first few do not depend on `count`.

    A prefix's analysis is drawn from the word beam after its last word. After `max_words` words,
    the prefix's among them, every open phrase is closed.
    """
    drafts = [Draft(np.random.default_rng([seed, k]), list(prefix)) for k in range(count)]
    if prefix:
        last = search(generator, [prefix], beam, Wanted(last_actions=True))[0][-1]
        if last is None or last.actions is None:
            raise TreewiseError("the beam found no analysis of the prefix; widen --action-beam")
        log_probs = (last.log_probs - last.log_probs[0])[None] / temperature
        for draft in drafts:
            draft.actions += last.actions[pick(log_probs, draft.random.random(1))[0]]
    batch_size = max(1, _BATCH_SLOTS // (max_words + 1))
    for start in range(0, count, batch_size):
        _finish(generator, drafts[start : start + batch_size], temperature, max_words)
    return drafts


@torch.inference_mode()
def _finish(generator: RNNG, drafts: Sequence[Draft], temperature: float, max_words: int) -> None:
    vocabulary = generator.vocabulary
    # Each sentence gets room for its longest; the stand-in words are replaced as they are chosen.
    room = [d.words + ["_"] * (max_words - len(d.words)) for d in drafts]
    pool = Pool(generator, generator.read(room))
    slots = np.arange(len(drafts)) * (max_words + 1)
    states, step = pool.start(slots), 0
    while drafts:
        u, log_probs = pool.predict(states, slots, np.ones(len(drafts), dtype=bool))
        for draft, action in zip(drafts, _draw(log_probs, temperature, drafts), strict=True):
            if step == len(draft.actions):
                draft.cut_short |= draft.position == max_words and action != REDUCE
                draft.actions.append(REDUCE if draft.cut_short else action)
        actions = np.array([draft.actions[step] for draft in drafts])
        new = np.flatnonzero((actions == SHIFT) & [d.position == len(d.words) for d in drafts])
        if len(new):
            speaking = [drafts[k] for k in new.tolist()]
            choices = generator.words.distribution(take(u, new), generator.embedding.weight)
            for draft, entry in zip(speaking, _draw(choices, temperature, speaking), strict=True):
                draft.words.append(_spell(vocabulary, vocabulary.entries[entry], draft.random))
            so_far = [draft.words for draft in speaking]
            last_words = np.cumsum([len(words) + 1 for words in so_far]) - 2
            pool.set_words(slots[new], generator.read(so_far), last_words)

        going_on = np.flatnonzero(~pool.ends_sentence(states, actions))
        drafts, actions = [drafts[k] for k in going_on.tolist()], actions[going_on]
        if drafts:
            states = pool.advance(states[going_on], actions, slots[going_on])
            slots = slots[going_on] + (actions == SHIFT)
            for draft, action in zip(drafts, actions.tolist(), strict=True):
                draft.position += action == SHIFT
        step += 1


def _draw(log_probs: torch.Tensor, temperature: float, drafts: Sequence[Draft]) -> list[int]:
    tempered = (log_probs.cpu().double() / temperature).log_softmax(dim=1).numpy()
    choices: list[int] = pick(tempered, np.array([d.random.random() for d in drafts])).tolist()
    return choices


def _spell(vocabulary: Vocabulary, entry: str, random: np.random.Generator) -> str:
    """Return a word entry itself, or for a type a new word that would be read as that type."""
    if not is_type(entry):
        return entry
    for _ in range(_SPELLING_TRIES):
        word = vocabulary.speller.sample(entry, random)
        if word and word.isprintable() and vocabulary.entries[vocabulary.word_id(word)] == entry:
            return word
    return stand_in(entry)

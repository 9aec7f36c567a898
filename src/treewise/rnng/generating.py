"""Running the generator over many sentences: beam search, prediction, and sampling."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch

from treewise.backend.threads import count_workers, parallel_map
from treewise.core.errors import TreewiseError
from treewise.core.options import SearchConfig
from treewise.core.words import NO_CONTEXT
from treewise.lexicon.unknown import is_type
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.decoding import Words, tag
from treewise.rnng.drawing_pieces import PieceDrawer
from treewise.rnng.drawing_words import WordDrawer
from treewise.rnng.lexical import commonest_tags
from treewise.rnng.network import RNNG
from treewise.rnng.pools import generator_pool
from treewise.search.beam import search_beams
from treewise.search.closing import next_words
from treewise.search.generation import Draft, finish_drafts
from treewise.search.hypotheses import HYPOTHESIS
from treewise.search.sampling import draw_columns
from treewise.search.survivors import BeamOutputs, Survivors

_CHUNK_WORDS = 800  # shared among the workers; few, as some words cost a hundred times the rest
_BACKBONE_CHUNK_WORDS = 6_000  # which reads a passage best at once
_SHARED_WORDS = 100  # fewer are not worth sharing among threads
_BATCH_SLOTS = 32_000  # a backbone's are larger, so it takes fewer
_NO_ANALYSIS = "the beam found no analysis of the prefix; widen --action-beam"


def search(
    generator: RNNG, sentences: Sequence[Words], config: SearchConfig, outputs: BeamOutputs
) -> list[list[Survivors | None]]:
    """Return the survivors at each word of each sentence: None from where a beam died."""

    @torch.inference_mode()
    def search_chunk(chunk: list[int]) -> list[list[Survivors | None]]:
        own = [sentences[k] for k in chunk]
        pool = generator_pool(generator, generator.read(own))
        return search_beams(pool, [*map(len, own)], config, outputs)

    workers = count_workers(generator.label_vectors.device)
    size = _BACKBONE_CHUNK_WORDS if generator.architecture.backbone else _CHUNK_WORDS
    chunks = _chunks(sentences, size, workers)
    searched = parallel_map(search_chunk, chunks, workers)
    results = dict(zip(chain(*chunks), chain(*searched), strict=True))
    return [results[number] for number in range(len(sentences))]


def _chunks(sentences: Sequence[Words], most: int, workers: int) -> list[list[int]]:
    """Cut sentences into chunks of equal size, at least one for each worker.

    In sorted order, sentences with a common beginning fall in one chunk and share its work, as do
    those of one passage.
    """
    beginnings = [(getattr(words, "context", NO_CONTEXT), *words) for words in sentences]
    total = sum(map(len, beginnings))
    count = -(-total // most) * (workers if total > _SHARED_WORDS else 1)
    chunks: dict[int, list[int]] = {}
    before = 0
    for number in sorted(range(len(sentences)), key=beginnings.__getitem__):
        size = len(beginnings[number])
        chunks.setdefault((before + size // 2) * count // total, []).append(number)
        before += size
    return list(chunks.values())


def tag_words(generator: RNNG, tagger: RNNG | None, sentences: Sequence[Words]) -> list[list[str]]:
    """Return tags, which a generator does not predict: the tagger's, or else the commonest."""
    return tag(tagger, sentences) if tagger else [commonest_tags(generator, w) for w in sentences]


def predict_next(generator: RNNG, prefix: Words, config: SearchConfig) -> dict[str, float]:
    """Return the probability of each next token, or with a backbone of each first piece.

    Unknown-word types are left out, so the total may be a little under 1.
    """
    if prefix:
        last = search(generator, [prefix], config, BeamOutputs(last_next_word=True))[0][-1]
        if last is None or last.next_word is None:
            raise TreewiseError(_NO_ANALYSIS)
        probs = last.next_word
    else:
        with torch.inference_mode():
            pool = generator_pool(generator, generator.read([prefix]))
            slots, first = np.zeros(1, dtype=int), np.zeros(1, dtype=HYPOTHESIS)
            first["state"] = pool.start(slots)
            [(_, probs)] = next_words(pool, first, slots, config)
    if not isinstance(generator, BackboneRNNG):
        entries = zip(generator.vocabulary.entries, probs.tolist(), strict=False)
        return {entry: p for entry, p in entries if not is_type(entry)}
    backbone = generator.backbone
    pieces = backbone.model.split(prefix, backbone.conventions)
    return backbone.model.by_text(
        backbone.first_pieces(pieces, backbone.ends.joins(pieces)[-1], probs)
    )


def sample_sentences(
    generator: RNNG,
    count: int,
    prefix: Words,
    *,
    temperature: float,
    max_words: int,
    seed: int,
    beam: SearchConfig,
) -> Iterator[list[Draft]]:
    """Yield batches of sentences. Each has its own random stream, so none depends on `count`.

    A prefix's analysis is drawn from the word beam after its last word. After `max_words` words,
    the prefix's among them, every open phrase is closed.
    """
    last = None
    if prefix:
        last = search(generator, [prefix], beam, BeamOutputs(last_actions=True))[0][-1]
        if last is None:
            raise TreewiseError(_NO_ANALYSIS)
    size = drafts_at_once(generator, max_words)
    for first in range(0, count, size):
        numbers = range(first, min(count, first + size))
        drafts = [Draft(np.random.default_rng([seed, k]), prefix, max_words) for k in numbers]
        if last and last.actions:
            for draft in drafts:
                chosen = draw_columns(last.log_probs[None], temperature, [draft.random])[0]
                draft.actions += last.actions[chosen]
        finish_sentences(generator, drafts, temperature)
        yield drafts


def drafts_at_once(generator: RNNG, max_words: int) -> int:
    """Return how many drafts to finish together."""
    slots = _BATCH_SLOTS // 4 if generator.architecture.backbone else _BATCH_SLOTS
    return max(1, slots // (max_words + 1))


@torch.inference_mode()
def finish_sentences(generator: RNNG, drafts: Sequence[Draft], temperature: float) -> None:
    """Sample the rest of some drafts, each of which holds an analysis of its prefix."""
    drawer = (
        PieceDrawer(generator, drafts)
        if isinstance(generator, BackboneRNNG)
        else WordDrawer(generator, drafts)
    )
    finish_drafts(drawer.pool, drawer.draw, drafts, temperature)
    if isinstance(drawer, PieceDrawer):
        for number, draft in enumerate(drafts):
            draft.words = drawer.tokens(number, draft.prefix)

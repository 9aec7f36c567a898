"""Running the generator over many sentences: beam search, prediction, and sampling."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch

from treewise.backend.dispatch import compiled_if_worthwhile
from treewise.backend.threads import count_workers, parallel_map
from treewise.core.errors import TreewiseError
from treewise.core.options import SearchConfig, fixed_widths
from treewise.lexicon.unknown import is_type
from treewise.rnng.backbone import BackboneRNNG
from treewise.rnng.backbone_pool import BackbonePool
from treewise.rnng.decoding import Words
from treewise.rnng.generator_pool import VocabularyPool
from treewise.rnng.network import RNNG
from treewise.rnng.pool import POOL_KERNEL
from treewise.search.beam import BeamOutputs, Survivors, search_beams
from treewise.search.crossing import expect_next_words
from treewise.search.generation import Draft, finish_drafts
from treewise.search.hypotheses import HYPOTHESIS
from treewise.search.sampling import draw_columns
from treewise.search.scorer import GeneratorScorer

_WORD_SECONDS = 1e-4  # on the plain route, for each place in the action beam
_CHUNK_WORDS = 6_000  # encoded at once
_SHARED_WORDS = 100  # fewer are not worth sharing among threads
_BATCH_SLOTS = 8_000
_NO_ANALYSIS = "the beam found no analysis of the prefix; widen --action-beam"


def _open_pool(generator: RNNG, sentences: Sequence[Words]) -> GeneratorScorer:
    if isinstance(generator, BackboneRNNG):
        return BackbonePool(generator, generator.read(sentences))
    return VocabularyPool(generator, generator.read(sentences))


def search(
    generator: RNNG, sentences: Sequence[Words], config: SearchConfig, outputs: BeamOutputs
) -> list[list[Survivors | None]]:
    """Return the survivors at each word of each sentence: None from where a beam died."""

    @torch.inference_mode()
    def search_chunk(chunk: list[int]) -> list[list[Survivors | None]]:
        own = [sentences[k] for k in chunk]
        return search_beams(_open_pool(generator, own), [*map(len, own)], config, outputs)

    workers = count_workers(generator.label_vectors.device)
    chunks, effort = _chunks(sentences, workers), sum(map(len, sentences))
    seconds = _WORD_SECONDS * effort * fixed_widths(config).action_beam
    with compiled_if_worthwhile(seconds, POOL_KERNEL):
        searched = parallel_map(search_chunk, chunks, workers)
    results = dict(zip(chain(*chunks), chain(*searched), strict=True))
    return [results[number] for number in range(len(sentences))]


def _chunks(sentences: Sequence[Words], workers: int) -> list[list[int]]:
    """Cut sentences into chunks of equal size, at least one for each worker.

    In sorted order, sentences with a common beginning fall in one chunk and share its work.
    """
    beginnings = [(getattr(words, "context", ""), *words) for words in sentences]
    total = sum(map(len, beginnings))
    count = -(-total // _CHUNK_WORDS) * (workers if total > _SHARED_WORDS else 1)
    chunks: dict[int, list[int]] = {}
    before = 0
    for number in sorted(range(len(sentences)), key=beginnings.__getitem__):
        size = len(beginnings[number])
        chunks.setdefault((before + size // 2) * count // total, []).append(number)
        before += size
    return list(chunks.values())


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
            pool, slots = _open_pool(generator, [prefix]), np.zeros(1, dtype=int)
            first = np.zeros(1, dtype=HYPOTHESIS)
            first["state"] = pool.start(slots)
            [(_, probs, _)] = expect_next_words(pool, first, slots, fixed_widths(config))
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
    for numbers in batches_of_drafts(count, max_words):
        drafts = [Draft(np.random.default_rng([seed, k]), list(prefix)) for k in numbers]
        if last and last.actions:
            for draft in drafts:
                chosen = draw_columns(last.log_probs[None], temperature, [draft.random])[0]
                draft.actions += last.actions[chosen]
        finish_sentences(generator, prefix, drafts, temperature, max_words)
        yield drafts


def batches_of_drafts(count: int, max_words: int) -> Iterator[range]:
    """Yield the numbers of the drafts to finish together."""
    size = max(1, _BATCH_SLOTS // (max_words + 1))
    return (range(start, min(count, start + size)) for start in range(0, count, size))


@torch.inference_mode()
def finish_sentences(
    generator: RNNG, prefix: Words, drafts: Sequence[Draft], temperature: float, max_words: int
) -> None:
    """Sample the rest of some drafts, each of which holds the prefix and an analysis of it."""
    pool: BackbonePool | VocabularyPool
    if isinstance(generator, BackboneRNNG):
        pool = BackbonePool.for_sampling(generator, prefix, len(drafts), max_words)
    else:
        pool = VocabularyPool.for_sampling(generator, prefix, len(drafts), max_words)
    finish_drafts(pool, drafts, temperature, max_words)
    for number, draft in enumerate(drafts):
        draft.words = pool.sampled_words(number, draft.words)

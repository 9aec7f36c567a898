"""Sampling the words of a generator that has a vocabulary of its own."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from treewise.backend.cell import activate
from treewise.backend.products import linear
from treewise.backend.tensors import as_array, indices, take
from treewise.core.arrays import Floats, Integers
from treewise.rnng.lexical import draw_spelling
from treewise.rnng.network import RNNG
from treewise.rnng.pools import generator_pool
from treewise.rnng.reader import OneWayReader
from treewise.search.generation import Draft, lay_out
from treewise.search.sampling import draw_columns, pick


class WordDrawer:
    """Has a `pool` with a sentence for each draft: its prefix, and room for further words."""

    def __init__(self, generator: RNNG, drafts: Sequence[Draft]) -> None:
        self._generator, layout = generator, lay_out(drafts)
        read, self._owners = generator.read(layout.prefixes), layout.owners
        self.pool, first, length = generator_pool(generator, read, layout.slots), *layout.spans
        if isinstance(reader := generator.reader, OneWayReader):
            layers, dim = generator.architecture.reader_layers, generator.architecture.reader_hidden
            self._reading = read.items.new_zeros((layers, 2, len(drafts), dim))
            """h and c in each layer of the LSTM over each sentence's words."""
            self._read(reader, np.arange(len(drafts)), take(read.items, first + length))  # boundary
            for place in range(length.max()):
                rows = np.flatnonzero(place < length)
                self._read(reader, rows, take(read.items, first[rows] + place))

    def draw(
        self, u: Floats, slots: Integers, streams: Sequence[np.random.Generator], temperature: float
    ) -> list[str]:
        generator, pool = self._generator, self.pool
        if temperature == 1:
            for_class, for_member = np.array([stream.random(2) for stream in streams]).T
            classes = pick(pool.class_probs(u, slots), for_class)
            members = pick(pool.member_probs(u, classes), for_member)
            entries = (generator.words.first[classes] + members).tolist()
        else:
            everything = (pool.next_word(row[None], np.ones(1), 0, 0)[0] for row in u)
            with np.errstate(divide="ignore"):
                entries = [
                    draw_columns(np.log(probs)[None], temperature, [stream]).item()
                    for probs, stream in zip(everything, streams, strict=True)
                ]
        words = [
            draw_spelling(generator, generator.vocabulary.entries[entry], stream)
            for entry, stream in zip(entries, streams, strict=True)
        ]
        items = generator.embedding(generator.vocabulary.encode(words)[:-1])
        pool.set_words(slots, as_array(items))
        if isinstance(generator.reader, OneWayReader):
            context = self._read(generator.reader, self._owners[slots], items)
            pool.words.context[slots + 1] = as_array(context)
        return words

    def _read(self, reader: OneWayReader, sentences: Integers, x: Tensor) -> Tensor:
        """Read a word in each of some sentences. Return the context of the slot after it."""
        lstm, own = reader.lstm, indices(sentences, x)
        for inputs, recurrent, (h, c) in zip(
            lstm.inputs, lstm.recurrent, self._reading, strict=True
        ):
            x, c[own] = activate(inputs(x) + linear(h[own], recurrent), c[own])
            h[own] = x
        context: Tensor = reader.output(x)
        return context

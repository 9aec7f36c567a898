"""treewise embed"""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from treewise.cli.output import check_output, choose_format, open_output, to_json
from treewise.cli.rescue import keep_results
from treewise.cli.shared import (
    DEFAULT_FILES,
    DEFAULT_RUNNER,
    FAST_CHUNK,
    AllowUnknown,
    Files,
    RawText,
    Runner,
    Source,
    report_failures,
)
from treewise.core.errors import ConfigError, WriteError
from treewise.core.files import replacing
from treewise.core.options import EmbeddingPart
from treewise.core.settings import check_range
from treewise.recursive.neighbours import nearest_phrases
from treewise.results import Embedding
from treewise.text.sentences import InputKind


def embed(
    *paths: str,
    text: RawText = None,
    input: InputKind | None = None,
    unit: Literal["sentence", "phrase"] = "sentence",
    part: EmbeddingPart = "sentiment",
    nearest: int | None = None,
    allow_unknown: AllowUnknown = False,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> int:
    """Give a vector for each sentence or phrase.

    ```shell
    treewise embed sentences.txt --output vectors.npy
    treewise embed sentences.txt --unit phrase --nearest 3
    ```

    The output is one JSON object per line, or a NumPy array if --output ends in .npy.

    Args:
        paths: Files or folders to read. With none, standard input is read.
        text: Text to read, instead of files.
        input: What the input holds, with the same choices as in `treewise parse`. Trees are not
            parsed again.
        unit: Give a vector for each sentence, or for every node of its binary tree.
        part: Which recursive network of the model makes the vectors.
        nearest: Instead of each vector, list this many of the input's other sentences or phrases
            that are most similar to it, by cosine.
    """
    check_range("nearest", nearest, 1)
    as_array = choose_format(None, files.output, ("json", "npy")) == "npy"
    if as_array and nearest:
        raise ConfigError("--nearest gives JSON, not .npy")
    source, status = Source(paths, text, input, files.encoding), 0
    check_output(files.output, source.paths)
    model = runner.load()
    source.check_words(model, part, allow_unknown)

    def results() -> Iterator[Embedding]:
        nonlocal status
        for chunk in source.chunks(model.conventions(part), FAST_CHUNK):
            found = model.embed(chunk, part=part)
            status |= report_failures(found)
            yield from found

    most = 1 if unit == "sentence" else None
    if as_array:
        size = model.info()[part]["architecture"]["hidden"]
        _write_array(results(), most, size, Path(str(files.output)))
        return status
    with open_output(files.output, source.paths) as emit:
        if nearest:
            phrases = (phrase for result in results() for phrase in result.phrases[:most])
            for own, others in nearest_phrases(phrases, nearest).items():
                listed = [{"text": other, "similarity": cosine} for other, cosine in others]
                emit([to_json({"text": own, "nearest": listed})])
        else:
            keys = ["source", "line", "status", "message", "text", "vector"]
            keys += ["phrases"] * (unit == "phrase")
            emit(to_json({key: getattr(result, key) for key in keys}) for result in results())
    return status


def _write_array(results: Iterator[Embedding], most: int | None, size: int, path: Path) -> None:
    """Write a row for each vector. A sentence that has none gets a row of NaN, so rows line up."""
    import numpy as np

    blocks = [np.zeros((0, size), dtype=np.float32)]
    data, finished = io.BytesIO(), False
    try:
        with replacing(path, keep_unfinished=True) as stream:
            try:
                for result in results:
                    rows = [p.vector for p in result.phrases[:most]] or [(np.nan,) * size]
                    blocks.append(np.array(rows, dtype=np.float32))
                finished = True
            finally:
                if finished or len(blocks) > 1:
                    np.save(data, np.concatenate(blocks))
                    stream.write(data.getvalue())
    except WriteError as error:
        if data.tell():
            keep_results(error, data.getvalue(), str(path), ".npy")
        raise

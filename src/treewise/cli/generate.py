"""treewise generate"""

from typing import Annotated, Literal

from cyclopts import Parameter

from treewise.cli.output import choose_format, open_output, to_json
from treewise.cli.shared import (
    DEFAULT_BEAM,
    DEFAULT_FILES,
    DEFAULT_RUNNER,
    BeamFlags,
    Files,
    Runner,
    check_typed,
)
from treewise.core.options import refuse_unused


def generate(
    *,
    count: int = 1,
    prefix: Annotated[str, Parameter(allow_leading_hyphen=True)] = "",
    temperature: float = 1.0,
    max_words: int = 100,
    format: Literal["text", "ptb", "json"] | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> None:
    """Sample sentences, with their trees, from the language model.

    ```shell
    treewise generate --count 5 --prefix "The old man"
    ```

    Args:
        count: How many sentences to sample.
        prefix: Text with which every sentence begins.
        temperature: Below 1 gives more predictable sentences, and above 1 more varied ones.
        max_words: End a sentence once it has this many tokens after the prefix.
        format: text (the default) gives the sentence, ptb its tree, and json both with the
            log-probability.
    """
    check_typed("--prefix", prefix)
    refuse_unused("here, as no file is read", flags_only=True, encoding=files.encoding)
    chosen = choose_format(format, files.output, ("text", "ptb", "json"))
    with open_output(files.output) as emit:
        model = runner.load(uses_parser=False)
        for results in model.generate_batches(
            count, prefix, temperature, max_words, beam.config, runner.seed
        ):
            if chosen == "json":
                emit(map(to_json, results))
            else:
                emit(result.text if chosen == "text" else str(result.tree) for result in results)

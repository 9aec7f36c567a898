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
    prefix: Annotated[str, Parameter(allow_leading_hyphen=True, show_default=False)] = "",
    temperature: float = 1.0,
    max_words: int = 100,
    format: Literal["text", "ptb", "json"] | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> None:
    """Sample sentences, with their trees, from the generator.

    Args:
        count: How many sentences.
        prefix: Text with which each one begins.
        temperature: Below 1 favours likely actions and words; above 1, unlikely ones.
        max_words: Tokens after the prefix, at which a sentence is closed.
        format: The sentence (text, the default), its tree, or both with the log-probability.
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

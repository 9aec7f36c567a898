"""treewise predict"""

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


def predict(
    *,
    text: Annotated[str, Parameter(allow_leading_hyphen=True)] = "",
    top: int = 10,
    format: Literal["tsv", "json"] | None = None,
    beam: BeamFlags = DEFAULT_BEAM,
    runner: Runner = DEFAULT_RUNNER,
    files: Files = DEFAULT_FILES,
) -> None:
    """List the likeliest next words, with their probability and surprisal in bits.

    ```shell
    treewise predict --text "The children went outside to" --top 5
    ```

    A model that is built on a pretrained one, such as en-large or hf:NAME, lists the first
    subword piece of each word.

    Args:
        text: The words so far. With none, the likeliest first words of a sentence are listed.
        top: How many words to list.
        format: tsv (the default), or json for one object per line.
    """
    check_typed("--text", text)
    refuse_unused("here, as no file is read", flags_only=True, encoding=files.encoding)
    chosen = choose_format(format, files.output, ("tsv", "json"))
    with open_output(files.output) as emit:
        words = runner.load(uses_parser=False).predict(text, top=top, beam=beam.config)
        rows = [word.rows()[0] for word in words]
        if chosen == "json":
            emit(map(to_json, rows))
        else:
            emit(["rank\ttoken\tprobability\tsurprisal"])
            emit(
                f"{rank}\t{row['text']}\t{row['probability']:.6g}\t{row['surprisal']:.6f}"
                for rank, row in enumerate(rows, 1)
            )

"""Keeping finished results that their output cannot take."""

import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from treewise.core.files import STDIN


def keep_results(error: Exception, data: bytes, output: str | None, ending: str) -> None:
    """Write `data` beside the output, or else in the temporary folder, and name it in a note.

    If both are full, results that are text go into the note itself.
    """
    path = Path(output or STDIN)
    is_stream = path == Path(STDIN) or (path.exists() and not path.is_file())
    beside = [] if is_stream else [path.parent]
    for folder in (*beside, None):
        with suppress(OSError), ExitStack() as on_failure:
            descriptor, kept = tempfile.mkstemp(ending, "treewise-", folder)
            on_failure.callback(os.unlink, kept)
            with open(descriptor, "wb") as file:
                file.write(data)
            on_failure.pop_all()
            error.add_note(f"what could not be written is kept in {kept}")
            return
    with suppress(UnicodeDecodeError):
        error.add_note(f"no file can take the results, so here they are:\n{data.decode()}")

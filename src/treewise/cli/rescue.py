"""Keeping finished results that their output cannot take."""

import tempfile
from contextlib import suppress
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
        kept = None
        try:
            with tempfile.NamedTemporaryFile(
                dir=folder, prefix="treewise-", suffix=ending, delete=False
            ) as file:
                kept = Path(file.name)
                file.write(data)
        except OSError:
            if kept:
                kept.unlink()
        else:
            error.add_note(f"what could not be written is kept in {kept}")
            return
    with suppress(UnicodeDecodeError):
        error.add_note(f"no file can take the results, so here they are:\n{data.decode()}")

"""The command line. Each command wraps a public function, and imports torch only when it runs."""

import errno
import sys
from collections.abc import Sequence

from cyclopts import CycloptsError, Parameter

import treewise
from treewise.cli import (
    completion,
    embed,
    evaluate,
    generate,
    info,
    parse,
    perplexity,
    plot,
    predict,
    score,
    sentiment,
    serve,
    surprisal,
    train,
    trees,
)
from treewise.cli.groups import command_group, list_commands, shown_default
from treewise.cli.output import holding_outputs
from treewise.cli.process import Stopped, command_process
from treewise.cli.shared import undecoded
from treewise.cli.torchrun import process_count, under_torchrun
from treewise.core.errors import ConfigError, TreewiseError
from treewise.core.progress import say

FAILED, WRONG_USAGE, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

_HELP = """Syntax trees, word-by-word surprisal and phrase-by-phrase sentiment from raw text.

```shell
treewise parse --text "The cat sat on the mat."
treewise surprisal --text "The old man the boats."
treewise sentiment --text "The plot is dull, but the ending is great."
```

These use the bundled English model. A model has up to three main parts: a parser, a generator (a
language model of sentences with their trees) and a sentiment network.
For a command's options, run `treewise COMMAND --help`.
"""

app = command_group(
    "treewise",
    _HELP,
    version=lambda: treewise.__version__,
    default_parameter=Parameter(negative=(), show_default=shown_default),
    suppress_keyboard_interrupt=False,
    result_action="return_value",
)
for _command in (
    parse.parse,
    surprisal.surprisal,
    perplexity.perplexity,
    predict.predict,
    generate.generate,
    sentiment.sentiment,
    embed.embed,
    train.app,
    evaluate.app,
    score.score,
    trees.app,
    plot.app,
    info.info,
    serve.serve,
):
    app.command(_command)
completion.add_command(app)
list_commands(
    app,
    {
        "Main commands": "parse surprisal sentiment trees serve",
        "Training and evaluation": "train evaluate score",
        "Other commands": "perplexity predict generate embed plot info completion --help --version",
    },
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    with command_process():
        try:
            with holding_outputs(), under_torchrun(arguments):
                status = int(app(arguments, exit_on_error=False, print_error=False) or 0)
            return status if process_count() == 1 else 0  # torchrun takes any other for a crash
        except (CycloptsError, TreewiseError) as error:
            message = str(error)
            given = sys.argv[1:] if arguments is None else arguments
            if sys.getfilesystemencoding() != "utf-8" and any(map(undecoded, given)):
                message += "\nhint: if the command is typed in UTF-8, set PYTHONUTF8=1"
            _report(error, message)
            return WRONG_USAGE if isinstance(error, CycloptsError | ConfigError) else FAILED
        except MemoryError as error:
            _report(error, "out of memory\nhint: split the input into smaller files")
            return FAILED
        except KeyboardInterrupt as error:
            _report(error)
            return error.status if isinstance(error, Stopped) else INTERRUPTED
        except BrokenPipeError:
            return PIPE_CLOSED
        except OSError as error:  # a library's own temporary file, or the help
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            _report(error, f"{error.filename or 'a file'} cannot be written: {error.strerror}")
            return FAILED


def _report(error: BaseException, message: str = "") -> None:
    """Print any message, and then the notes that say where finished work was kept."""
    if message:
        say(f"error: {message}", quiet=False)
    for note in getattr(error, "__notes__", ()):
        say(f"note: {note}", quiet=False)

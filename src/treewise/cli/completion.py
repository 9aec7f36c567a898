"""treewise completion"""

import re
from typing import Literal

from cyclopts import App

from treewise.cli.output import open_output

_BASH_ENDING = (
    "compopt -o default treewise 2>/dev/null || complete -o default -F _treewise treewise"
)
_ZSH_ENDING = "compdef _cyclopts_treewise treewise"
# A description of a positional argument, or of a flag's value, that says nothing of how to fill it.
_ZSH_NO_ACTION = re.compile(
    r"""^(\s*(['"])(?:(?:\*|\d+):(?:\\.|[^:\\\n])*|.*\]:[\w-]+))(?=\2(?: \\)?$)""", re.MULTILINE
)


def add_command(app: App) -> None:
    """Give `app` the command that prints its own completion script."""

    @app.command
    def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
        """Print a script that makes Tab complete commands, options and file names.

        ```shell
        treewise completion bash
        ```

        Save the script, and source that file when your shell starts.

        Args:
            shell: The shell that you use.
        """
        script = app.generate_completion(shell=shell)
        # Our paths are typed as strings, so cyclopts offers no files for them. fish does anyway.
        if shell == "bash":
            script += f"\n{_BASH_ENDING}"
        elif shell == "zsh":
            script = _ZSH_NO_ACTION.sub(r"\1:_files", script) + f"\n{_ZSH_ENDING}"
        with open_output(None) as emit:
            emit([script])

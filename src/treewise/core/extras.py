"""Libraries that only some jobs need, and that an extra installs."""

import shlex
import sys
from importlib import import_module
from types import ModuleType

from treewise.core.errors import TreewiseError


class MissingExtraError(TreewiseError, ImportError):
    """A job needs a library that is not installed."""


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module, or say which command installs it. `purpose` is the job, as "plotting"."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        # pip finds treewise itself already installed, and fetches only what the extra adds.
        command = f'{shlex.quote(sys.executable)} -m pip install "treewise[{extra}]"'
        raise MissingExtraError(
            f"{purpose} needs {error.name}, which is not installed\n"
            f"hint: install it with: {command}"
        ) from None

"""Documentation for keyword arguments that several public functions hand on to one place."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


def shows_keywords(receiver: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Make `help()` show the receiver's keyword-only arguments in place of `**keywords`."""
    added = [p for p in inspect.signature(receiver).parameters.values() if p.kind is p.KEYWORD_ONLY]
    described = (inspect.getdoc(receiver) or "").partition("Args:")[2]

    def decorate(function: _Function) -> _Function:
        own, doc = inspect.signature(function), inspect.getdoc(function) or ""
        shown = own.replace(parameters=[*[*own.parameters.values()][:-1], *added])
        function.__signature__ = shown  # type: ignore[attr-defined]
        function.__doc__ = doc + ("" if "Args:" in doc else "\n\nArgs:") + described
        return function

    return decorate

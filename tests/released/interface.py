"""The public interface as lines of text. Run this module to add new ones to interface.txt.

Each line is one promise, so that an addition never alters a line that is already there.
"""

import dataclasses
import inspect
from pathlib import Path

import treewise
from treewise.cli import app

PIN = Path(__file__).with_name("interface.txt")
ADD = "python -m tests.released.interface"
_HEADER = f"# What users rely on. Add to it with `{ADD}`; never change a line.\n"


def pinned():
    return {line for line in PIN.read_text("utf-8").splitlines() if not line.startswith("#")}


def current():
    return {*_python(), *_commands()}


def add_new():
    """Add what the pin lacks, keeping all that it has. Return the new lines."""
    old = pinned()
    new = current() - old
    PIN.write_text(_HEADER + "".join(f"{line}\n" for line in sorted(old | new)), "utf-8")
    return sorted(new)


def _python():
    for name in treewise.__all__:
        value = getattr(treewise, name)
        if inspect.isclass(value):
            yield from _signature(name, "class", value)
            yield from _members(name, value)
            for base in value.__mro__[1:]:
                if base is not object and (base.__name__ in treewise.__all__ or not _ours(base)):
                    yield f"{name}: is a {base.__name__}"
            continue
        yield from _signature(name, "function", value)
        result = inspect.signature(value).return_annotation
        if inspect.isclass(result) and _ours(result) and result.__name__ not in treewise.__all__:
            yield from _members(f"{name}()", result)  # a report, whose class has no public name


def _ours(kind):
    return kind.__module__.startswith("treewise.")


def _members(owner, kind):
    fields = {f.name for f in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else set()
    names = fields.union(*(vars(base) for base in kind.__mro__ if _ours(base)))
    for name in (name for name in names if not name.startswith("_")):
        member = inspect.getattr_static(kind, name, None)
        if isinstance(member, staticmethod | classmethod):
            yield from _signature(f"{owner}.{name}", "static method", getattr(kind, name))
        elif inspect.isfunction(member):
            yield from _signature(f"{owner}.{name}", "method", member)
        else:
            yield f"{owner}.{name}: {'field' if name in fields else 'attribute'}"


def _signature(name, sort, function):
    """Describe a callable. One line lists what it requires, so a new requirement alters that."""
    plain_error = inspect.isclass(function) and not inspect.isfunction(function.__init__)
    parameters = [] if plain_error else [*inspect.signature(function).parameters.values()]
    required = []
    for place, p in enumerate(parameters[sort == "method" :], 1):
        order = f" #{place}" if p.kind <= p.POSITIONAL_OR_KEYWORD else ""
        default = "" if p.default is p.empty else f" = {p.default!r}"
        yield f"{name}({p.name}): {p.kind.description}{order}{default}"
        if not default and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            required.append(p.name)
    yield f"{name}: {sort}{_requiring(required)}"


def _requiring(names):
    return f", requires {', '.join(sorted(names))}" if names else ""


def _commands():
    waiting = [("$ treewise", app)]
    while waiting:
        path, command = waiting.pop()
        waiting += [(f"{path} {name}", command[name]) for name in command if name[0] != "-"]
        yield from (
            f"{path} {flag}: switch" for flag in command if flag[0] == "-" and command is app
        )
        if command.default_command is not None:
            yield from _arguments(path, command)


def _arguments(path, command):
    collection = command.assemble_argument_collection(default_parameter=app.default_parameter)
    arguments = [argument for argument in collection if argument.parse and not argument.children]
    yield f"{path}: command{_requiring([a.name for a in arguments if a.required])}"
    for argument in arguments:
        takes = "switch" if argument.hint in (bool, bool | None) else "value"
        takes = "values" if argument.token_count()[1] else takes
        names = [name for name in argument.names if name.startswith("-")]
        if argument.index is not None:
            names.append(f"#{argument.index + 1}")
        default = argument.field_info.default
        for name in names:
            yield f"{path} {name}: {takes}"
            yield from (
                f"{path} {name}: choice {choice}" for choice in argument.get_choices() or ()
            )
            if takes == "value" and isinstance(default, str | int | float):
                yield f"{path} {name}: default {default}"


if __name__ == "__main__":
    print("\n".join(add_new()) or "nothing to add")

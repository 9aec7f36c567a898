"""treewise trees clean|stats|actions|draw, and the group that also holds search and measure"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Literal

from treewise.cli import queries
from treewise.cli.groups import command_group
from treewise.cli.output import aligned, choose_format, on_screen, open_output, to_json
from treewise.cli.shared import REPORT_FORMATS, ReportFormat, input_paths
from treewise.cli.stored_parses import read_parses
from treewise.cli.treebanks import DEFAULT_TREEBANKS, Treebanks
from treewise.core.errors import ConfigError, InputError, quoted, with_hint
from treewise.core.files import source_name
from treewise.core.options import Transitions
from treewise.core.settings import check_count
from treewise.drawing.diagram import Diagram, Swatch
from treewise.drawing.key import NOT_CLASSES, class_key, guess_classes
from treewise.drawing.latex import to_latex
from treewise.drawing.svg import to_svg
from treewise.drawing.terminal import PAGE_WIDTH, key_line, terminal_width, to_text
from treewise.pictures import Format, diagrams_of
from treewise.transitions.systems import action_names
from treewise.trees.brackets import OutsideTreeError
from treewise.trees.counts import treebank_stats
from treewise.trees.reader import LocatedTree

_HELP = """Search, measure, draw, clean and inspect trees.

```shell
treewise trees search "SBAR > NP" treebank/
treewise trees draw parsed.mrg --select 1
```
"""
app = command_group("trees", _HELP)
app.command(queries.search)
app.command(queries.measure)

_MOST_IN_ONE_SVG = 200


@app.command
def clean(*paths: str, keep_ids: bool = False, files: Treebanks = DEFAULT_TREEBANKS) -> None:
    """Write trees in normal form, one per line.

    ```shell
    treewise trees clean treebank/ --output clean.mrg
    ```

    The normal form, which training and scoring use, has no traces, indices, function tags or
    outer brackets.

    Args:
        paths: Files or folders to read. With none, standard input is read.
        keep_ids: Keep a tree's ID node, as in ( (IP ...) (ID text)), so that the tree can be
            cited.
    """
    choose_format(None, files.output, ["ptb"])
    found = input_paths(paths)
    with open_output(files.output, found) as emit:
        emit(str(entry.with_id() if keep_ids else entry.tree) for entry in files.locate(found))


@app.command
def stats(
    *paths: str, format: ReportFormat | None = None, files: Treebanks = DEFAULT_TREEBANKS
) -> None:
    """Count the trees, words, phrase labels and tags of a treebank.

    ```shell
    treewise trees stats treebank/
    ```

    Args:
        paths: Files or folders to read. With none, standard input is read.
        format: The default is text, or json if --output ends in .json.
    """
    format = choose_format(format, files.output, REPORT_FORMATS)
    found = input_paths(paths)
    with open_output(files.output, found) as emit:
        figures = asdict(treebank_stats(files.read(found)))
        if format == "json":
            emit([to_json(figures)])
            return
        for kind in ("labels", "tags"):
            figures[kind] = "  ".join(f"{name} {count}" for name, count in figures[kind].items())
        emit(aligned(figures))


@app.command
def actions(
    *paths: str,
    generative: bool = False,
    transitions: Transitions = "top-down",
    files: Treebanks = DEFAULT_TREEBANKS,
) -> None:
    """List the parser actions that build each tree, one tree per line.

    ```shell
    treewise trees actions parsed.mrg --transitions in-order
    ```

    Args:
        paths: Files or folders to read. With none, standard input is read.
        generative: Write GEN(word) in place of SHIFT.
        transitions: Open each phrase before its first child (top-down) or after it (in-order).
    """
    choose_format(None, files.output, ["text"])
    found = input_paths(paths)
    with open_output(files.output, found) as emit:
        emit(
            " ".join(action_names(tree, generative=generative, transitions=transitions))
            for tree in files.read(found)
        )


@app.command
def draw(
    *paths: str,
    input: Literal["trees", "json"] = "trees",
    format: Format | None = None,
    gold: str | None = None,
    select: str | None = None,
    classes: str | None = None,
    raw: bool = False,
    width: int | None = None,
    files: Treebanks = DEFAULT_TREEBANKS,
) -> None:
    """Draw trees as text, SVG or LaTeX.

    ```shell
    treewise trees draw parsed.mrg --select 1 --output tree.svg
    treewise trees draw parsed.mrg --gold gold.mrg
    ```

    Trees whose labels are numbers, as in the sentiment treebank, are coloured.

    Args:
        paths: Files or folders to read. With none, standard input is read.
        input: json reads the output of `treewise parse --format json`, and shows any
            probabilities from --confidence.
        format: The default is text, unless --output ends in .svg or .tex.
        gold: Gold trees of the same sentences, to draw above with the differences marked.
        select: Draw only one tree or a range, counting from 1, as in 7 or 1-20.
        classes: Colour these labels, in this order, as in bad,fair,good.
        raw: Draw the trees as written, with their traces and outer brackets, not in normal form.
        width: Draw a tree as an indented outline if it is wider than this many characters. By
            default, the terminal's width, or else 200.
    """
    format = choose_format(format, files.output, ("text", "svg", "latex"))
    chosen = _read_selection(select)
    check_count("--width", width, 1)
    if gold and (raw or files.skip_bad):
        raise ConfigError("--gold pairs whole files in normal form; leave out --raw and --skip-bad")
    found, gold_paths = input_paths(paths), input_paths([gold]) if gold else []
    with open_output(files.output, found + gold_paths, escape=False) as emit:
        clean = not (raw or classes)  # the normal form would cut a class such as grade-1 short
        read = _read_to_draw(found, input, files, clean)
        trees, golds = [entry for entry, _ in read], list(files.locate(gold_paths, clean))
        source = ", ".join(map(source_name, found))
        if gold and len(golds) != len(trees):
            problem = f"{len(trees)} tree(s), but {source_name(gold)} has {len(golds)}"
            raise InputError(source, None, problem, "both must hold the same sentences")
        numbers = range(len(trees))[chosen]
        if not numbers:
            raise InputError(source, None, f"nothing to draw: {len(trees)} tree(s) in all")
        if format == "svg" and len(numbers) > _MOST_IN_ONE_SVG:
            problem = f"{len(numbers):,} trees are too many for one SVG"
            raise InputError(source, None, problem, f"add --select 1-{_MOST_IN_ONE_SVG}, or fewer")

        key, headed = _key(trees + golds, classes), len(numbers) > 1 and format != "latex"
        groups = (_diagrams(*read[k], golds[k] if gold else None, key, headed) for k in numbers)
        if format == "text":
            emit(_texts(groups, key, width, on_screen(files.output)))
        else:
            write = to_svg if format == "svg" else to_latex
            emit([write([diagram for group in groups for diagram in group], key)])


def _read_to_draw(
    paths: list[str], input: str, files: Treebanks, clean: bool
) -> list[tuple[LocatedTree, list[float]]]:
    """Return each tree, with any probabilities of its phrases."""
    if input == "json":
        if files.skip_bad or files.cut_lemmas:
            raise ConfigError("--skip-bad and --cut-lemmas are for treebanks, not for --input json")
        return list(read_parses(paths, files.encoding))
    try:
        return [(entry, []) for entry in files.locate(paths, clean)]
    except OutsideTreeError as error:
        if not error.text.startswith("{"):
            raise
        hint = "for the JSON that `treewise parse` writes, add --input json"
        raise with_hint(error, hint) from None


def _read_selection(text: str | None) -> slice:
    if text is None:
        return slice(None)
    found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", text)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise ConfigError(f"--select is {text!r}; give a number from 1, or a range such as 1-20")
    return slice(int(found[1]) - 1, int(found[2] or found[1]))


def _key(trees: Sequence[LocatedTree], classes: str | None) -> list[Swatch]:
    if classes is None:
        return class_key(guess_classes(entry.tree for entry in trees))
    key = class_key([*dict.fromkeys(filter(None, map(str.strip, classes.split(","))))])
    allowed = {swatch.label for swatch in key} | NOT_CLASSES
    for entry in trees:
        for label in (node.label for node in entry.tree.subtrees() if node.label not in allowed):
            problem = f"the label {quoted(label)} is not one of --classes {classes}"
            raise InputError(entry.source, entry.line, problem)
    return key


def _diagrams(
    entry: LocatedTree,
    probabilities: Sequence[float],
    gold: LocatedTree | None,
    key: Sequence[Swatch],
    headed: bool,
) -> list[Diagram]:
    place = f"{entry.source}:{entry.line} {entry.id or ''}".rstrip() if headed else ""
    try:
        return diagrams_of(entry.tree, gold.tree if gold else None, key, place, probabilities)
    except ConfigError as error:
        raise InputError(entry.source, entry.line, str(error)) from None


def _texts(
    groups: Iterator[list[Diagram]], key: Sequence[Swatch], width: int | None, terminal: bool
) -> Iterator[str]:
    width = width or (terminal_width() if terminal else PAGE_WIDTH)
    colour = terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for number, group in enumerate(groups):
        yield "\n" * (number > 0) + to_text(group, (), width=width, colour=colour)
    if names := key_line(key, colour):
        yield "\n" + names

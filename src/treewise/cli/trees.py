"""treewise trees clean|stats|actions"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass

from cyclopts import App, Parameter

from treewise.cli.output import aligned, open_output, to_json
from treewise.cli.shared import Files, ReportFormat, input_paths
from treewise.trees.actions import action_names
from treewise.trees.counts import treebank_stats
from treewise.trees.tree import Tree
from treewise.trees.treebank import locate_trees

app = App(name="trees", help="Clean and inspect treebanks.")


@Parameter(name="*", group="Files")
@dataclass(frozen=True, kw_only=True)
class Treebanks(Files):
    keep_function_tags: bool = False
    """Keep labels such as NP-SBJ, rather than cut them to NP."""
    skip_bad: bool = False
    """Skip and count broken trees, rather than stop at the first."""

    def read(self, paths: list[str]) -> Iterator[Tree]:
        located = locate_trees(
            paths,
            encoding=self.encoding,
            keep_function_tags=self.keep_function_tags,
            skip_bad=self.skip_bad,
        )
        return (entry.tree for entry in located)


_DEFAULT = Treebanks()


@app.command
def clean(*paths: str, files: Treebanks = _DEFAULT) -> None:
    """Write trees in normal form, one a line.

    Args:
        paths: Files or folders; standard input if there are none.
    """
    found = input_paths(paths)
    with open_output(files.output, found) as emit:
        emit(map(str, files.read(found)))


@app.command
def stats(*paths: str, format: ReportFormat = "text", files: Treebanks = _DEFAULT) -> None:
    """Count trees, words, labels and tags.

    Args:
        paths: Files or folders; standard input if there are none.
        format: How to print the result.
    """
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
def actions(*paths: str, generative: bool = False, files: Treebanks = _DEFAULT) -> None:
    """Write each tree's action sequence, one tree a line.

    Args:
        paths: Files or folders; standard input if there are none.
        generative: Write GEN(word) in place of SHIFT.
    """
    found = input_paths(paths)
    with open_output(files.output, found) as emit:
        emit(" ".join(action_names(tree, generative=generative)) for tree in files.read(found))

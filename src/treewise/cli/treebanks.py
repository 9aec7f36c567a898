"""Where the `trees` commands get their trees: from treebanks, or from text that is parsed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from treewise.cli.output import on_screen
from treewise.cli.shared import (
    AllowUnknown,
    Files,
    RawText,
    Runner,
    Source,
    input_paths,
    report_failures,
)
from treewise.core.errors import ConfigError, InputError
from treewise.core.options import ParseMethod, refuse_unused
from treewise.core.progress import Progress
from treewise.corpus.sources import corpus_trees
from treewise.text.sentences import InputKind
from treewise.trees.reader import LocatedTree
from treewise.trees.tree import Tree
from treewise.trees.treebank import locate_trees


@Parameter(name="*", group="Files")
@dataclass(frozen=True, kw_only=True)
class Treebanks(Files):
    keep_function_tags: bool = False
    """Keep labels such as NP-SBJ, rather than cut them to NP."""
    cut_lemmas: bool = False
    """Cut leaves written word-lemma or word#lemma to the word."""
    skip_bad: bool = False
    """Skip and count broken trees, rather than stop at the first."""

    def locate(self, paths: list[str], clean: bool = True) -> Iterator[LocatedTree]:
        return locate_trees(
            paths,
            encoding=self.encoding,
            clean=clean,
            keep_function_tags=self.keep_function_tags,
            cut_lemmas=self.cut_lemmas,
            skip_bad=self.skip_bad,
        )

    def read(self, paths: list[str]) -> Iterator[Tree]:
        return (entry.tree for entry in self.locate(paths))


@Parameter(name="*", group="Model and machine")
@dataclass(frozen=True, kw_only=True)
class Parsing(Runner):
    input: Annotated[InputKind | None, Parameter(group="Files")] = None
    """trees (the default for files) are read as they are. text (prose), lines (a sentence a line),
    tokens and tagged are parsed first."""
    text: Annotated[RawText, Parameter(group="Files")] = None
    """Text to parse, in place of files."""
    method: ParseMethod | None = None
    """How to parse: greedy (the default) is fastest, and rerank is the most accurate."""
    allow_unknown: AllowUnknown = False


DEFAULT_TREEBANKS, DEFAULT_PARSING = Treebanks(), Parsing()


class TreeSource:
    """The trees of a treebank, or those of text that is parsed a batch at a time."""

    def __init__(
        self, paths: Sequence[str], files: Treebanks, parsing: Parsing, raw: bool = False
    ) -> None:
        self._files, self._parsing, self._raw = files, parsing, raw
        self._sentences: Source | None = None
        self.status = 0
        """The exit status that failed parses call for, once the trees have been read."""
        if parsing.input == "trees" or (parsing.input is None and parsing.text is None):
            if parsing.text is not None:
                raise ConfigError("--text is parsed; give trees in a file or on standard input")
            refuse_unused(
                "to trees, which are not parsed again",
                "for raw text, add --input text",
                flags_only=True,
                model=parsing.model,
                parser=parsing.parser,
                method=parsing.method,
                allow_unknown=parsing.allow_unknown,
            )
            self.paths = input_paths(paths)
        else:
            refuse_unused(
                "to text that is parsed, but only to treebanks",
                flags_only=True,
                raw=raw,
                keep_function_tags=files.keep_function_tags,
                cut_lemmas=files.cut_lemmas,
                skip_bad=files.skip_bad,
            )
            self._sentences = Source(paths, parsing.text, parsing.input, files.encoding)
            self.paths = self._sentences.paths

    def trees(self, prints_as_it_goes: bool) -> Iterator[LocatedTree]:
        quiet = self._files.quiet or (prints_as_it_goes and on_screen(self._files.output))
        with Progress("parsing" if self._sentences else "reading", quiet) as progress:
            found = self._parse(self._sentences) if self._sentences else self._read()
            for done, entry in enumerate(found, 1):
                yield entry
                progress.count(done)

    def _read(self) -> Iterator[LocatedTree]:
        read_any = False
        try:
            for entry in self._files.locate(self.paths, clean=not self._raw):
                read_any = True
                yield entry
        except InputError as error:
            if read_any or not error.problem.startswith("text outside any tree"):
                raise
            hint = f"to parse raw text, add --input text; otherwise, {error.hint}"
            raise InputError(error.source, error.line, error.problem, hint) from None

    def _parse(self, sentences: Source) -> Iterator[LocatedTree]:
        model, method = self._parsing.load(), self._parsing.method
        for chunk in sentences.to_parse(model, method, self._parsing.allow_unknown):
            parses = model.parse(chunk, method=method, seed=self._parsing.seed)
            self.status |= report_failures(parses)
            yield from corpus_trees(parse for parse in parses if parse.status == "ok")

"""Where `trees search` and `trees measure` get their trees: a treebank, or text that is parsed."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from treewise.cli.groups import COMMON, MACHINE, TABLES
from treewise.cli.output import on_screen
from treewise.cli.shared import (
    SOME_FAILED,
    AllowUnknown,
    RawText,
    Runner,
    Source,
    input_paths,
    report_failures,
)
from treewise.cli.tables import DelimiterOption, QuotingOption
from treewise.cli.treebanks import Treebanks
from treewise.core.errors import ConfigError, InputError, with_hint
from treewise.core.formats import ending
from treewise.core.options import ParseMethod, refuse_unused
from treewise.core.progress import Progress
from treewise.corpus.patterns import TreePattern
from treewise.corpus.sources import CorpusTree, corpus_trees, from_parse
from treewise.tables.files import read_table
from treewise.tables.table import WORKBOOKS, Cell
from treewise.text.sentences import InputKind
from treewise.trees.brackets import OutsideTreeError

if TYPE_CHECKING:
    from treewise.interop.text_columns import TextColumn
    from treewise.results import Parse


@Parameter(name="*", group=MACHINE)
@dataclass(frozen=True, kw_only=True)
class CorpusFlags(Runner):
    input: Annotated[Literal[InputKind, "table"] | None, Parameter(group=COMMON)] = None
    """What the files hold. trees, the default, are read as they are. The others are parsed
    first: text (prose), lines (one sentence per line), tokens, tagged, and table (CSV, TSV or
    xlsx)."""
    text: Annotated[RawText, Parameter(group=COMMON)] = None
    """Text to parse, instead of files."""
    column: Annotated[str | None, Parameter(group=TABLES)] = None
    """The column that holds the text (text by default). The other columns are kept."""
    sheet: Annotated[str | None, Parameter(group=TABLES)] = None
    """The sheet of an xlsx file. By default, the active or first one that has the column."""
    delimiter: DelimiterOption = None
    quoting: QuotingOption = None
    method: ParseMethod | None = None
    """How to parse: greedy (the default) is fastest, and rerank is the most accurate."""
    allow_unknown: AllowUnknown = False

    @property
    def is_table(self) -> bool:
        return self.input == "table" or self.column is not None


DEFAULT_CORPUS_FLAGS = CorpusFlags()


class CorpusInput:
    """The trees of a treebank, or those of text that is parsed a batch at a time for patterns."""

    def __init__(
        self,
        paths: Sequence[str],
        files: Treebanks,
        parsing: CorpusFlags,
        clean: bool,
        patterns: Collection[TreePattern],
    ) -> None:
        self._files, self._parsing, self._clean, self._patterns = files, parsing, clean, patterns
        self._sentences: Source | None = None
        self._status = 0
        self.texts: TextColumn | None = None
        """The column of a table, if that is what is read."""
        kind = parsing.input
        if not parsing.is_table:
            where = "without a table; name its --column"
            table = {name: getattr(parsing, name) for name in ("sheet", "delimiter", "quoting")}
            refuse_unused(where, flags_only=True, **table)
        if kind == "trees" or not (kind or parsing.is_table or parsing.text is not None):
            self._open_treebank(paths)
            return
        refuse_unused(
            "to text that is parsed, but only to treebanks",
            flags_only=True,
            clean=clean,
            keep_function_tags=files.keep_function_tags,
            cut_lemmas=files.cut_lemmas,
            skip_bad=files.skip_bad,
        )
        for pattern in patterns:
            pattern.refuse_traces()
        if kind == "table" or parsing.is_table:
            self._open_table(paths, "text" if kind in (None, "table") else kind)
            return
        self._sentences = Source(paths, parsing.text, kind, files.encoding)
        self.paths: list[str] = self._sentences.paths
        if kind == "text":
            self._refuse_tables()

    @property
    def status(self) -> int:
        """The exit status that failed parses call for, once the trees have been read."""
        return SOME_FAILED if self.texts and self.texts.failures else self._status

    def trees(self, prints_as_it_goes: bool) -> Iterator[CorpusTree]:
        quiet = self._files.quiet or (prints_as_it_goes and on_screen(self._files.output))
        if self.texts:
            own = self._parsing
            yield from self.texts.trees(own.load(), own.method, own.seed, own.allow_unknown, quiet)
            return
        with Progress("parsing" if self._sentences else "reading", quiet) as progress:
            found = self._parse(self._sentences) if self._sentences else self._read()
            for done, entry in enumerate(found, 1):
                yield entry
                progress.count(done)

    def beside_cells(
        self, columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]
    ) -> tuple[Sequence[str], Iterable[Mapping[str, Cell]]]:
        """Return columns and rows, after those of the table if there is one."""
        if self.texts and "line" in columns:
            return self.texts.beside_cells(columns, rows)
        return columns, rows

    def _open_treebank(self, paths: Sequence[str]) -> None:
        parsing = self._parsing
        if parsing.text is not None:
            raise ConfigError("--text is parsed; give trees in a file or on standard input")
        refuse_unused(
            "to trees, which are not parsed again",
            "for raw text, add --input text",
            flags_only=True,
            column=parsing.column,
            model=parsing.model,
            parser=parsing.parser,
            method=parsing.method,
            allow_unknown=parsing.allow_unknown,
        )
        self.paths = input_paths(paths)

    def _open_table(self, paths: Sequence[str], kind: InputKind) -> None:
        own, column = self._parsing, self._parsing.column or "text"
        self.paths = input_paths(paths)
        if len(self.paths) != 1 or own.text is not None:
            raise ConfigError("--column and --input table take one file")
        path, encoding = self.paths[0], self._files.encoding
        table = read_table(
            path, column, encoding, own.sheet, delimiter=own.delimiter, quoting=own.quoting
        )
        own.prepare()
        from treewise.interop.text_columns import TextColumn

        self.texts = TextColumn(table, column, kind, self._patterns)

    def _refuse_tables(self) -> None:
        for path in self.paths:
            if ending(path) in (".csv", ".tsv", *WORKBOOKS):
                hint = "name its column of texts with --column NAME"
                raise InputError(path, None, "this is a table", hint)

    def _read(self) -> Iterator[CorpusTree]:
        files, read_any = self._files, False
        trees = corpus_trees(
            self.paths,
            encoding=files.encoding,
            clean=self._clean,
            keep_function_tags=files.keep_function_tags,
            cut_lemmas=files.cut_lemmas,
            skip_bad=files.skip_bad,
        )
        try:
            for entry in trees:
                read_any = True
                yield entry
        except InputError as error:
            if not read_any:
                self._refuse_tables()
            if read_any or not isinstance(error, OutsideTreeError):
                raise
            hint = f"to parse raw text, add --input text; otherwise, {error.hint}"
            raise with_hint(error, hint) from None

    def _parse(self, sentences: Source) -> Iterator[CorpusTree]:
        own = self._parsing
        model, tags = own.load(), any(pattern.needs_function_tags for pattern in self._patterns)

        def parses() -> Iterator["Parse"]:
            for chunk in sentences.to_parse(model, own.method, own.allow_unknown):
                found = model.parse(chunk, method=own.method, function_tags=tags, seed=own.seed)
                self._status |= report_failures(found)
                yield from (parse for parse in found if parse.status == "ok")

        for _, of_file in groupby(parses(), lambda parse: parse.source):
            yield from (from_parse(parse, k, tags) for k, parse in enumerate(of_file, 1))

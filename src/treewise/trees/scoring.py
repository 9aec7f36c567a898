"""Scoring test trees against gold trees."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace

from treewise.core.errors import ConfigError, InputError
from treewise.core.escapes import escape
from treewise.core.files import PathLike, find_files, read_all_lines, source_name
from treewise.core.settings import check_count
from treewise.trees.bootstrap import paired_bootstrap
from treewise.trees.brackets import ITEM, SPACES
from treewise.trees.conllu import detect_conllu
from treewise.trees.evalb import (
    COLLINS,
    DEFAULT,
    Bracketing,
    Comparison,
    Parameters,
    compare_as_evalb,
    compare_by_gold_tags,
    read_parameters,
)
from treewise.trees.reader import LocatedTree, TreebankReader
from treewise.trees.summary import Scores, pool_scores
from treewise.trees.tree import FAILED_LABEL, FAILED_TAG, Tree
from treewise.trees.treebank import as_trees, locate_trees

log = logging.getLogger("treewise")

Side = PathLike | Tree | Iterable[Tree | None]
_NO_PARSE = ("", "()", "(())")
_MOST_WARNINGS = 10


@dataclass(frozen=True, slots=True)
class _Entry:
    bracketing: Bracketing | None
    """None where a parser gave no tree."""
    place: str


def score(
    gold: Side,
    test: Side,
    *,
    against: Side | None = None,
    seed: int = 0,
    evalb: bool = False,
    params: PathLike | None = None,
    labelled: bool = True,
    cut_lemmas: bool = False,
    encoding: str | None = None,
) -> Scores:
    """Return bracket scores.

    By default both sides are put in normal form, punctuation is deleted by the gold tags, and a
    failed parse (None, a blank line, the flat tree that `parse` gives, or a tree of other words)
    counts against recall.

    Args:
        gold: A file, a folder, or trees.
        test: The same, in the same order.
        against: Another parser's trees. The result's `difference` is then the F1 of `test` minus
            theirs, with an interval from a paired bootstrap.
        seed: For the bootstrap.
        evalb: Score the sides as they stand, one tree a line, exactly as EVALB does.
        params: An EVALB `.prm` file. The default is COLLINS.prm, and without `evalb` also deletes
            the Chinese tag PU and the universal tag PUNCT.
        labelled: If false, brackets match whatever their labels.
        cut_lemmas: Cut leaves written word-lemma or word#lemma to the word, on either side.
        encoding: For files that are not UTF-8 and have no byte-order mark.
    """
    check_count("seed", seed, 0)
    if evalb and cut_lemmas:
        raise ConfigError("--evalb scores trees as they stand; leave out it or --cut-lemmas")
    parameters = read_parameters(os.fspath(params)) if params else COLLINS if evalb else DEFAULT
    parameters = replace(parameters, labeled=parameters.labeled and labelled)
    golds = _read(gold, "gold", evalb, cut_lemmas, encoding)
    if not evalb:
        golds = [sentence for sentence in golds if sentence.bracketing]
    method = "as EVALB" if evalb else "normal form; punctuation by gold tags"
    settings = f"{method}; {parameters.describe()}"

    def score_side(side: Side, role: str) -> tuple[Scores, list[Comparison]]:
        tests = _read(side, role, evalb, cut_lemmas, encoding, expected=len(golds))
        pairs = _pair_up(golds, tests, evalb, _name(gold, "gold"), _name(side, role))
        comparisons = _compare(pairs, evalb, parameters)
        scores = pool_scores(comparisons, parameters.cutoff, settings)
        _warn_of_failures(scores, "" if against is None else f"{_name(side, role)}: ")
        return scores, comparisons

    scores, comparisons = score_side(test, "test")
    if against is None:
        return scores
    _, others = score_side(against, "against")
    return replace(scores, difference=paired_bootstrap(comparisons, others, seed))


def _pair_up(
    golds: list[_Entry], tests: list[_Entry], evalb: bool, gold_name: str, test_name: str
) -> list[tuple[_Entry, _Entry]]:
    golds, tests = list(golds), list(tests)
    if evalb:  # blank lines at the end of just one file stand for nothing
        for longer, shorter in ((golds, tests), (tests, golds)):
            while len(longer) > len(shorter) and longer[-1].bracketing is None:
                longer.pop()
    if not golds:
        raise InputError(gold_name, None, "no trees to score")
    if len(golds) != len(tests):
        problem = f"{len(tests)} {'lines' if evalb else 'trees'}, but {gold_name} has {len(golds)}"
        raise InputError(test_name, None, problem, "both must hold the same sentences")
    return list(zip(golds, tests, strict=True))


def _compare(
    pairs: list[tuple[_Entry, _Entry]], evalb: bool, parameters: Parameters
) -> list[Comparison]:
    nothing, comparisons, problems = Bracketing([], [], []), [], 0
    for expected, found in pairs:
        reference = expected.bracketing or nothing
        if evalb:
            comparisons.append(compare_as_evalb(reference, found.bracketing or nothing, parameters))
        else:
            parsed = None if _is_flat_failure(found.bracketing) else found.bracketing
            comparisons.append(compare_by_gold_tags(reference, parsed, parameters))
        if comparisons[-1].problem and (problems := problems + 1) <= _MOST_WARNINGS:
            log.warning("%s: %s", found.place, comparisons[-1].problem)
    return comparisons


def _warn_of_failures(scores: Scores, prefix: str) -> None:
    if scores.all.failed:
        log.warning("%sfailed parses, counted against recall: %d", prefix, scores.all.failed)
    if scores.all.errors or scores.all.skipped:
        log.warning(
            "%sas in EVALB, %d error and %d skip sentences are left out, which can raise the score",
            prefix,
            scores.all.errors,
            scores.all.skipped,
        )


def _is_flat_failure(found: Bracketing | None) -> bool:
    if found is None or set(found.tags) != {FAILED_TAG}:
        return False
    return found.spans == [(FAILED_LABEL, 0, len(found.words))]


def _name(side: Side, role: str) -> str:
    return source_name(os.fspath(side)) if isinstance(side, str | os.PathLike) else f"<{role}>"


def _read(
    side: Side,
    role: str,
    evalb: bool,
    cut_lemmas: bool,
    encoding: str | None,
    expected: int | None = None,
) -> list[_Entry]:
    reader = TreebankReader(cut_lemmas=cut_lemmas)
    if not isinstance(side, str | os.PathLike):
        trees = [
            tree if evalb or tree is None else reader.normalize(tree) for tree in as_trees(side)
        ]
        return [_Entry(_bracketing(tree), f"{role} tree {k}") for k, tree in enumerate(trees, 1)]
    if not evalb and expected is None:
        located = locate_trees(side, encoding=encoding, cut_lemmas=cut_lemmas)
        return [_located(at) for at in located]
    files = [(source_name(path), read_all_lines(path, encoding)) for path in find_files(side)]
    if evalb:
        return [sentence for source, lines in files for sentence in _as_they_stand(source, lines)]
    return _with_failures(files, expected, reader)


def _with_failures(
    files: list[tuple[str, list[str]]], expected: int | None, reader: TreebankReader
) -> list[_Entry]:
    """Read a parser's output. `(())` is a failure; so are blank lines, if the count then fits."""
    entries: list[tuple[_Entry, bool]] = []  # each with whether it is a blank line
    for source, lines in files:
        if detect_conllu(lines, source)[0]:  # its blank lines only part the sentences
            entries += [(_located(at), False) for at in reader.read(lines, source)]
            continue
        empty = {k: text for k, line in enumerate(lines, 1) if (text := line.strip()) in _NO_PARSE}
        rest = ("" if k in empty else line for k, line in enumerate(lines, 1))
        trees = reader.read(rest, source)
        found = [(at.line, _bracketing(at.tree)) for at in trees] + [(k, None) for k in empty]
        for line, bracketing in sorted(found, key=lambda entry: entry[0]):
            entries.append((_Entry(bracketing, f"{source}:{line}"), empty.get(line) == ""))
    if not any(entry.bracketing or not blank for entry, blank in entries):
        reader.finish()  # not otherwise: a file of nothing but failures is a parser's true output
    while expected is not None and len(entries) > expected and entries[-1][1]:
        entries.pop()
    return [sentence for sentence, blank in entries if not blank or len(entries) == expected]


def _located(at: LocatedTree) -> _Entry:
    return _Entry(_bracketing(at.tree), f"{at.source}:{at.line}")


def _bracketing(tree: Tree | None) -> Bracketing | None:
    return None if tree is None else Bracketing(tree.leaves(), tree.tags(), tree.spans())


def _as_they_stand(source: str, lines: list[str]) -> list[_Entry]:
    """Read a tree a line as EVALB does: unbalanced brackets spoil that sentence alone."""
    if detect_conllu(lines, source)[0]:
        hint = "leave out --evalb, or first convert the file with `treewise trees clean`"
        raise InputError(source, None, "EVALB does not read CoNLL-U", hint)
    sentences = []
    for number, line in enumerate(lines, 1):
        words, tags, spans, opened, balanced = [], [], [], [], True
        for item in ITEM.finditer(line):
            if item["tag"]:
                words.append(escape(item["word"] or item["bracket"]))
                tags.append(item["tag"])
            elif item["open"] is not None:
                opened.append((item["open"], len(words)))
            elif item["close"] and opened:
                spans.append((*opened.pop(), len(words)))
            else:
                balanced = False
        bracketing = Bracketing(words, tags, spans, balanced and not opened)
        sentences.append(_Entry(bracketing if line.strip(SPACES) else None, f"{source}:{number}"))
    read = [sentence.bracketing for sentence in sentences if sentence.bracketing]
    broken = [s.place for s in sentences if s.bracketing and not s.bracketing.balanced]
    if len(broken) > max(1, len(read) // 2):
        hint = "--evalb needs one tree a line; leave it out to score trees that span lines"
        raise InputError(broken[0], None, "most lines are not whole trees", hint)
    return sentences

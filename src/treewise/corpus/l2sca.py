"""The counts and ratios of the L2 Syntactic Complexity Analyzer (Lu 2010).

Each structure is a pattern over a tree in normal form, with the Penn Treebank's English labels.
"""

from collections.abc import Mapping

from treewise.core.errors import InputError
from treewise.corpus.complexity import is_word
from treewise.corpus.nodes import Nodes
from treewise.corpus.patterns import TreePattern
from treewise.corpus.schemes import SchemeJudge

_FINITE = "VBD|VBP|VBZ|MD"
_FINITE_VP = f"(VP <# {_FINITE})"
_CLAUSE_LABEL = "S|SQ|SINV"
_UNIT_LABEL = f"{_CLAUSE_LABEL}|SBARQ"

_CLAUSE = f"""({_CLAUSE_LABEL}
    <# {_FINITE} | < {_FINITE_VP} | < (VP < CC < {_FINITE_VP}) | <1 (VP <# VB) > _ROOT_)"""
"""Its verb is finite, or is one of several that are joined; or it is an imperative."""
_DEPENDENT_CLAUSE = f"(SBAR < {_CLAUSE})"
_T_UNIT = f"({_UNIT_LABEL} > _ROOT_ | $-- {_UNIT_LABEL} !>> VP|SBAR)"
"""The whole sentence, or a main clause that follows another."""

# The matches of a structure's patterns are added up.
_STRUCTURES = {
    "S": ["_ROOT_"],
    "VP": [f"VP > {_CLAUSE_LABEL}", f"{_FINITE} > (SQ !< VP)"],
    "C": [_CLAUSE, f"FRAG > _ROOT_ !<< {_CLAUSE}"],
    "T": [_T_UNIT, f"FRAG > _ROOT_ !<< {_T_UNIT}"],
    "DC": [_DEPENDENT_CLAUSE],
    "CT": [f"{_T_UNIT} << {_DEPENDENT_CLAUSE}"],
    "CP": ["NP|VP|ADJP|ADVP < CC"],
    "CN": [
        # A noun with an adjective, possessive, preposition, clause, participle or apposition.
        "NP !> NP [<< JJ|POS|PP|S|VBG | << (NP !$+ CC $++ NP)]",
        # A nominal clause, as object or subject.
        "SBAR [> VP | $+ VP] [<1 S | <# WHNP | <# (IN < that|That|for|For)]",
        # A gerund or an infinitive as subject.
        "S $+ VP < (VP <# TO|VBG)",
    ],
}
COUNTS = ("W", *_STRUCTURES)
_LENGTHS = {"MLS": "W/S", "MLT": "W/T", "MLC": "W/C"}
RATIOS = (
    *_LENGTHS,
    *("C/S", "VP/T", "C/T", "DC/C", "DC/T", "T/S", "CT/T", "CP/T", "CP/C", "CN/T", "CN/C"),
)
_ENOUGH_PHRASES = 50


class StructureCounter:
    """Counts the structures of a corpus's trees, and refuses trees with other labels."""

    def __init__(self) -> None:
        self._patterns = {name: [*map(TreePattern, own)] for name, own in _STRUCTURES.items()}
        self._phrases, self._has_penn_labels = 0, False
        self._judge = SchemeJudge()

    def count(self, nodes: Nodes, source: str, line: int) -> dict[str, int]:
        """Return the `COUNTS` of one sentence."""
        self._check_labels(nodes, source, line)
        counts = {"W": sum(is_word(nodes.labels[k]) for k in nodes.words)}
        for name, patterns in self._patterns.items():
            counts[name] = sum(len(pattern.find(nodes)) for pattern in patterns)
        return counts

    def _check_labels(self, nodes: Nodes, source: str, line: int) -> None:
        labels = [node.label for node in nodes.trees[1:] if node.children]
        self._has_penn_labels |= not {"S", "SQ", "FRAG", "NP"}.isdisjoint(labels)
        self._phrases += len(labels)
        unknown = self._phrases >= _ENOUGH_PHRASES and not self._has_penn_labels
        if other := self._judge.objection(nodes) or (unknown and "no S or NP"):
            problem = (
                "Lu's indices need the Penn Treebank's English labels and tags, and these trees "
                f"have {other}"
            )
            hint = "for English, parse the text with --input text; or leave out --l2sca"
            raise InputError(source, line, problem, hint)


def ratios(counts: Mapping[str, int]) -> dict[str, float | None]:
    """Return the `RATIOS`. One that would divide by zero has no value."""
    found = {}
    for name in RATIOS:
        above, below = _LENGTHS.get(name, name).split("/")
        found[name] = counts[above] / counts[below] if counts[below] else None
    return found

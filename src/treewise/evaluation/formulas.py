"""SyntaxGym's prediction formulas."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from treewise.core.errors import TreewiseError
from treewise.core.limits import FORMULA_LENGTH

_GRAMMAR = r"""
    ?logic: comparison | logic LOGIC comparison
    ?comparison: sum | comparison COMPARE sum
    ?sum: atom | sum ADD atom
    ?atom: REGION | NUMBER | ADD NUMBER -> signed | "(" logic ")" | "[" logic "]"
    REGION.2: /\(\s*([0-9]{1,9}|\*)\s*;\s*%[\w-]+%\s*\)/
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
    LOGIC: "&" | "|"
    COMPARE: "<" | ">" | "="
    ADD: "+" | "-"
    %ignore /\s+/
"""


def _about_equal(left: float, right: float) -> bool:
    return abs(left - right) <= 0.001 + 0.00001 * abs(right)


# Each operator's function, and the types that it takes and gives.
_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any], type, type]] = {
    "+": (operator.add, float, float),
    "-": (operator.sub, float, float),
    "<": (operator.lt, float, bool),
    ">": (operator.gt, float, bool),
    "=": (_about_equal, float, bool),
    "&": (operator.and_, bool, bool),
    "|": (operator.or_, bool, bool),
}


class FormulaError(TreewiseError, ValueError):
    """A formula that cannot be read; the suite's reader adds the file and place."""


@dataclass(frozen=True, slots=True)
class Reference:
    """A region of a condition. Region None stands for all of them."""

    region: int | None
    condition: str


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="logic", parser="lalr")


class Formula:
    """A checked formula, held in postfix order so that nesting needs no recursion."""

    def __init__(self, text: str) -> None:
        if len(text) > (limit := FORMULA_LENGTH.value):
            raise FormulaError(f"it is longer than {limit:,} characters ({FORMULA_LENGTH.hint})")
        self.text = text
        self._steps: list[float | Reference | Token] = []
        try:
            waiting: list[Tree[Token] | Token] = [_parser().parse(text)]
        except UnexpectedInput as error:
            ended = getattr(error, "token", None) == "" or not text.strip()
            at = error.pos_in_stream or 0
            problem = f"unexpected {text[at : at + 12]!r} at character {at + 1}"
            raise FormulaError("it ends too soon" if ended else problem) from None
        while waiting:
            node = waiting.pop()
            if isinstance(node, Token):
                self._steps.append(_read_token(node))
            elif node.data == "signed":
                self._steps.append(float("".join(map(str, node.children))))
            else:
                left, symbol, right = node.children
                waiting += [symbol, right, left]
        self._check_types()

    @property
    def references(self) -> list[Reference]:
        return [step for step in self._steps if isinstance(step, Reference)]

    def holds(self, value_of: Callable[[Reference], float]) -> bool:
        """Return whether the formula is true of the regions' values."""
        stack: list[Any] = []
        for step in self._steps:
            if isinstance(step, Token):
                stack[-2:] = [_OPERATORS[step][0](*stack[-2:])]
            else:
                stack.append(value_of(step) if isinstance(step, Reference) else step)
        return bool(stack[0])

    def _check_types(self) -> None:
        stack: list[type] = []
        for step in self._steps:
            if not isinstance(step, Token):
                stack.append(float)
                continue
            _, takes, gives = _OPERATORS[step]
            if stack[-2:] != [takes, takes]:
                wanted = (
                    "comparisons" if takes is bool else "numbers (write a < b & b < c for a chain)"
                )
                at = (step.start_pos or 0) + 1
                raise FormulaError(f"{step} at character {at} must stand between two {wanted}")
            stack[-2:] = [gives]
        if stack != [bool]:
            raise FormulaError("it compares nothing; use <, > or =")


def _read_token(token: Token) -> float | Reference | Token:
    if token.type == "REGION":
        region, condition = re.sub(r"[\s()%]", "", token).split(";")
        return Reference(None if region == "*" else int(region), condition)
    return float(token) if token.type == "NUMBER" else token

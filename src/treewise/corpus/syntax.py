"""Reading a Tregex pattern (Levy and Andrew 2006) into a `Condition`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NoReturn

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from treewise.core.controls import spell_out
from treewise.core.errors import ConfigError, quoted
from treewise.core.escapes import escape
from treewise.corpus import matching
from treewise.corpus.descriptions import Description, Expression, Name
from treewise.corpus.matching import AllOf, AnyOf, Anything, Condition, Link, Not
from treewise.corpus.relations import ANYWHERE, RELATIONS, Relation, find_relation, nth_child

_GRAMMAR = r"""
    ?patterns: segments (OR segments)*
    ?segments: linked (":" linked)*
    ?linked: node any_links?
    ?node: "(" patterns ")" -> group
         | [NOT] [AT] label [given] -> described
         | [NOT] given -> same_node
    ?label: names | "~" HANDLE -> same_label
    names: _name (_BAR "@"? _name)* VARIABLE*
    _name: NAME | QUOTED | REGEX
    given: "=" HANDLE

    ?any_links: all_links (_OR_LINK all_links)*
    ?all_links: link ("&"? link)*
    ?link: LINK node -> related
         | CHAIN "(" [NOT] [AT] names ")" node -> chained
         | _CHILDREN "{" linked (";" linked)* "}" -> children
         | "!" link -> negated
         | "?" link -> optional
         | "[" any_links "]" | "(" any_links ")"

    NOT: "!"
    AT: "@"
    OR: "|"
    _OR_LINK.3: /\|(?=[ !?(\[]*([<>$%.,]|==))/
    _BAR.2: /(?<! )\|(?![ !(~=])/
    _CHILDREN.2: "<..."
    CHAIN.2: /[<>.,]\+(?= *\()/
    LINK: /(<<<|<<|>>|[<>])(-?[0-9]+|-(?![A-Z]+-(?!\w))|[,`:#])?(?![<>=])|<=|==/
        | /\$(\+\+?|--?|\.\.?|,,?)?|%|\.\.?|,,?/
    QUOTED.2: /(i@)?"([^"\\]|\\.)+"/
    REGEX.2: /(i@)?\/([^\/\\]|\\.)*\//
    NAME: /([0-9]+[.,](?=[0-9]))*[^][ (){}\/|@!#%&=?<>~.,$:;"“”＜＞]+/
    HANDLE: /[^\W\d]\w*/
    VARIABLE: /#[0-9]{1,9}%[^\W\d]\w*/
    %ignore / +/
"""
_DEEPEST = 150  # rules within rules, of which a bracketed link takes three
_SUBTYPE = re.compile(r"\b([a-z]+:)[a-z][a-z:]*")  # of a dependency relation, as in nsubj:pass
_QUOTE_IT = 'put a label or word with punctuation in double quotes, as in "PRP$", "," or "U.S."'

Rule = Tree[Token]


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="patterns", parser="lalr", propagate_positions=True)


class PatternReader:
    """Reads a pattern from left to right. A bad one raises `ConfigError`, with its place.

    Each method that is named for a rule of the grammar takes that rule's children.
    """

    condition: Condition
    descriptions: list[Description]
    needs_heads: bool

    def __init__(self, text: str) -> None:
        self._line = re.sub(r"[\t\r\n]", " ", text)
        parsed = self._parse()
        self.descriptions, self.needs_heads = [], False
        self._depth = 0
        self._given = set[str]()
        """The names that can be referred to from here."""
        self._to_come = Counter(_mentions(parsed))
        self.condition = self._read(parsed)

    def _parse(self) -> Rule:
        try:
            return _parser().parse(self._line)
        except UnexpectedCharacters as error:
            place = error.pos_in_stream or 0
        except UnexpectedToken as error:
            place = len(self._line) if error.token.type == "$END" else error.token.start_pos or 0
        # With names in quotes and regular expressions blanked out, brackets can be counted.
        bare = re.sub(r'"([^"\\]|\\.)*"|/([^/\\]|\\.)*/', lambda m: "_" * len(m[0]), self._line)
        opened = []
        for mark in re.finditer(r'[][(){}"/]', bare):
            if mark[0] in '"/':
                self._refuse(mark.start(), f"this {mark[0]} is never closed")
            if mark[0] in "([{":
                opened.append(mark)
            elif not (opened and opened.pop()[0] + mark[0] in ("()", "[]", "{}")):
                self._refuse(mark.start(), "this bracket closes nothing")
        if opened:
            self._refuse(opened[-1].start(), "this bracket is never closed")
        hint = f"write a node, then links to other nodes, as in NP < DT !< PP; {_QUOTE_IT}"
        ended = place == len(self._line)
        self._refuse(place, "it ends too soon" if ended else "it cannot be read from here on", hint)

    def _refuse(self, where: int | Token | Rule, problem: str, hint: str = "") -> NoReturn:
        """Raise an error that shows the pattern, with a caret under a character."""
        from rich.cells import cell_len

        if not isinstance(where, int):
            where = (where.start_pos or 0) if isinstance(where, Token) else where.meta.start_pos
        shown, caret = spell_out(self._line), " " * cell_len(spell_out(self._line[:where])) + "^"
        message = f"bad pattern, at character {where + 1}: {problem}\n  {shown}\n  {caret}"
        raise ConfigError(message + (f"\nhint: {hint}" if hint else ""))

    def _read(self, rule: Rule) -> Condition:
        self._depth += 1
        if self._depth > _DEEPEST:
            self._refuse(rule, "brackets are too deeply nested")
        condition: Condition = getattr(self, f"_{rule.data}")(*rule.children)
        self._depth -= 1
        return condition

    def _all(self, parts: Iterable[Condition]) -> Condition:
        """Join conditions, each of which must be read only as it is asked for."""
        return AllOf([(part, frozenset(+self._to_come)) for part in parts])

    def _link(self, relation: Relation, target: Rule) -> Condition:
        return Link(relation, self._read(target), frozenset(_mentions(target)))

    def _patterns(self, *parts: Any) -> Condition:
        rules = parts[::2]
        if any(rule.data == "linked" for rule in rules):
            for bar, rule in zip(parts[1::2], rules[1:], strict=True):
                if rule.data == "described":
                    hint = "for either name, write NN|NNS with no spaces; or bracket each pattern"
                    self._refuse(bar, "it is not clear what this | joins", hint)
        return self._any_links(*rules)

    def _segments(self, first: Rule, *others: Rule) -> Condition:
        for found in _SUBTYPE.finditer(self._line):
            if any(rule.meta.start_pos == found.end(1) for rule in others):
                hint = f"for the relation, write /{found[0]}/; or else put spaces round the colon"
                self._refuse(found.end(1) - 1, "a colon here would join two patterns", hint)
        return self._all(
            self._read(rule) if rule is first else self._link(ANYWHERE, rule)
            for rule in (first, *others)
        )

    def _all_links(self, *rules: Rule) -> Condition:
        return self._all(map(self._read, rules))

    _linked = _group = _all_links

    def _any_links(self, *rules: Rule) -> Condition:
        return AnyOf([self._read(rule) for rule in rules])

    def _related(self, symbol: Token, target: Rule) -> Condition:
        if (relation := find_relation(symbol)) is None:
            self._refuse(symbol, f"{quoted(str(symbol))} is not a link", _QUOTE_IT)
        self.needs_heads |= symbol.endswith("#")
        return self._link(relation, target)

    def _chained(
        self, symbol: Token, negated: Token | None, at: Token | None, names: Rule, target: Rule
    ) -> Condition:
        if any(_mentions(names)):
            self._refuse(names, "the nodes of a chain cannot set a variable")
        through = self._described(negated, at, names, None)
        return self._link(RELATIONS[symbol[0]].repeated(through.select), target)

    def _children(self, *rules: Rule) -> Condition:
        def parts() -> Iterator[Condition]:
            yield Not(Link(nth_child(len(rules) + 1), Anything(), frozenset()))
            for number, rule in enumerate(rules, 1):
                yield self._link(nth_child(number), rule)

        return self._all(parts())

    def _negated(self, rule: Rule) -> Condition:
        outside = set(self._given)
        condition = Not(self._read(rule))
        self._given = outside
        return condition

    def _optional(self, rule: Rule) -> Condition:
        return matching.Maybe(self._read(rule))

    def _same_node(self, negated: Token | None, given: Rule) -> Condition:
        same = matching.SameNode(self._refer(given))
        return Not(same) if negated else same

    def _described(
        self, negated: Token | None, at: Token | None, label: Rule, given: Rule | None
    ) -> Condition:
        def parts() -> Iterator[Condition]:
            if label.data == "same_label":
                same = matching.SameLabel(self._refer(label), bool(at))
                yield Not(same) if negated else same
            else:
                yield from self._names(bool(negated), bool(at), *label.children)
            if given:
                name = str(given.children[0])
                self._to_come[name] -= 1
                if self._to_come[name] or name in self._given:
                    yield matching.Named(name)
                self._given.add(name)

        return self._all(parts())

    def _names(self, negated: bool, basic: bool, *tokens: Any) -> Iterator[Condition]:
        tests = [self._test(token, basic) for token in tokens if token.type != "VARIABLE"]
        fits = AnyOf(tests) if len(tests) > 1 else tests[0]
        yield Not(fits) if negated else fits
        for token in tokens[len(tests) :]:
            if negated or len(tests) > 1 or tokens[0].type != "REGEX":
                self._refuse(token, "a variable takes a group of one regular expression, with no !")
            group, expression = int(token[1 : token.index("%")]), self.descriptions[-1]
            assert isinstance(expression, Expression)
            if group > expression.group_count:
                self._refuse(token, f"the regular expression has no group {group}")
            self._to_come[_variable(token)] -= 1
            yield matching.Captures(expression, group, _variable(token))

    def _test(self, token: Token, basic: bool) -> Condition:
        if token in ("__", "_ROOT_"):
            return Anything() if token == "__" else matching.IsRoot()
        any_case, text = token.startswith("i@"), token.removeprefix("i@")
        description: Description
        if token.type == "REGEX":
            try:
                description = Expression(text[1:-1], basic, any_case=any_case)
            except ValueError as error:
                self._refuse(token, f"not a regular expression: {error}")
        else:
            in_quotes = token.type == "QUOTED"
            text = escape(re.sub(r'\\(["\\])', r"\1", text[1:-1])) if in_quotes else str(text)
            description = Name(text, basic, in_quotes=in_quotes, any_case=any_case)
        self.descriptions.append(description)
        return matching.Fits(description)

    def _refer(self, rule: Rule) -> str:
        name = str(rule.children[0])
        if name not in self._given:
            hint = f"name a node first, as in NP={name}; a name given under ! holds only there"
            self._refuse(rule, f"no node is yet named {name}", hint)
        self._to_come[name] -= 1
        return name


def _variable(token: str) -> str:
    """Its % stays, so that it differs from any node's name."""
    return token[token.index("%") :]


def _mentions(rule: Rule) -> Iterator[str]:
    """Yield a name or a variable each time that it is written."""
    for inner in rule.iter_subtrees():
        for token in inner.children:
            if isinstance(token, Token) and token.type in ("HANDLE", "VARIABLE"):
                yield _variable(token) if token.type == "VARIABLE" else str(token)

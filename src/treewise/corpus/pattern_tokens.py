"""The tokens of a Tgrep pattern, and the slips that are refused.

NLTK silently reads some slips as other patterns: `CD < 3.5` as "3 before 5", `POS < 's` as the
word s, and a lone `/` as anything at all. So a pattern is first cut into NLTK's tokens here, and
what would be misread is refused with its place.
"""

import re
from typing import NoReturn

from treewise.core.controls import spell_out
from treewise.core.errors import ConfigError, quoted
from treewise.core.escapes import escape

_NAME = r"[^][ ;:.,&|<>()$!@%'^=]+"
_TOKEN = re.compile(
    r'(?P<string>(?:i@)?"(?:[^"\\]|\\.)*")'
    r"|(?P<regex>(?:i@)?/(?:[^/\\]|\\.)*/)"
    r"|(?P<link>[$%,.<>][-%,.<>0-9':]*)"
    rf"|@ +(?P<definition>{_NAME})"
    rf"|@(?P<macro>{_NAME})"
    r"|(?P<node_name>=[A-Za-z][A-Za-z0-9]*)"
    rf"|(?P<name>{_NAME})"
    r"|(?P<mark>[^ ])"
)
_LINK = re.compile(r"[<>](-?[1-9][0-9]{0,8}|[-,':])?|(<<|>>)[,':]?|<<1|[$%]?(\.\.?|,,?)|[$%]")
_NODES = ("name", "string", "regex", "macro")
_DEEPEST = 50  # as in newer releases of NLTK
_ANYTHING = ("*", "__")
_NEEDS_QUOTES = re.compile(r'^[/#]|[\s*"“”＜＞]')
QUOTE_IT = 'put a label or word with punctuation in double quotes, as in "PRP$", "," or "3.5"'


def checked_tokens(line: str) -> list[re.Match[str]]:
    """Return a pattern's tokens, or raise `ConfigError`. Its only white space is the space."""
    tokens = list(_TOKEN.finditer(line))
    _check_brackets(tokens)
    _check_macros(tokens)
    _check_node_names(tokens)
    for before, token in zip([None, *tokens], tokens, strict=False):
        _check_token(token)
        if before is not None and before.end() == token.start():
            _check_joined(before, token)
    return tokens


def for_nltk(line: str) -> str:
    """Return a pattern as NLTK must be given it. It can name a node only through a macro."""
    macros = []

    def respell(token: re.Match[str]) -> str:
        if token.lastgroup not in _NODES or not line.startswith("=", token.end()):
            return _respell(token)
        macros.append(f"@ *{token.start()} {_respell(token)} ; ")
        return f"@*{token.start()}"

    respelt = _TOKEN.sub(respell, line)
    return "".join(macros) + respelt


def refuse_at(line: str, place: int, problem: str, hint: str = "") -> NoReturn:
    """Raise an error that shows the pattern, with a caret under a character."""
    from rich.cells import cell_len

    caret = " " * cell_len(spell_out(line[:place])) + "^"
    message = f"bad pattern, at character {place + 1}: {problem}\n  {spell_out(line)}\n  {caret}"
    raise ConfigError(message + (f"\nhint: {hint}" if hint else "")) from None


def _refuse_token(token: re.Match[str], problem: str, hint: str = "") -> NoReturn:
    refuse_at(token.string, token.start(), problem, hint)


def _check_brackets(tokens: list[re.Match[str]]) -> None:
    opened = []
    for token in tokens:
        if token[0] in ("(", "["):
            opened.append(token)
            if len(opened) > _DEEPEST:
                _refuse_token(token, f"brackets are too deeply nested; the limit is {_DEEPEST}")
        elif token[0] in (")", "]") and not (opened and opened.pop()[0] + token[0] in ("()", "[]")):
            _refuse_token(token, "this bracket closes nothing")
    if opened:
        _refuse_token(opened[-1], "this bracket is never closed")


def _check_macros(tokens: list[re.Match[str]]) -> None:
    """NLTK would notice an undefined or circular macro only if some tree led to it."""
    defined, defining = set[str | None](), None
    for token in tokens:
        if token["definition"]:
            defining = token["definition"]
            if defining in defined:
                _refuse_token(token, "this macro is defined twice")
        elif token[0] == ";":
            defined.add(defining)
        elif token["macro"] and token["macro"] not in defined:
            hint = 'begin with: @ NAME PATTERN; or for a word, use quotes: i@"the", "@home"'
            _refuse_token(token, "this macro is not yet defined", hint)


def _check_node_names(tokens: list[re.Match[str]]) -> None:
    """Allow a node's name to be used only in that node's own links.

    NLTK keeps the first node that fits a name and never tries another, so elsewhere it would lose
    matches.
    """
    given = set[str]()
    usable: list[str | None] = [None]  # the name of the first node inside each open bracket
    for k, token in enumerate(tokens):
        if token[0] == "(":
            usable.append(None)
        elif token[0] == ")":
            usable.pop()
        elif token[0] == ";":
            usable[-1] = None
        elif not token["node_name"]:
            continue
        elif k and tokens[k - 1].lastgroup in _NODES and tokens[k - 1].end() == token.start():
            if token[0] in given:
                _refuse_token(token, "this name is given twice")
            given.add(token[0])
            is_first = k == 1 or tokens[k - 2][0] in ("(", ";") or tokens[k - 2]["definition"]
            if is_first and not token.string[token.end() :].lstrip().startswith("|"):
                usable[-1] = token[0]
        elif token[0] not in usable:
            hint = "begin with the named node, as in NP=n << (PP !>> (S >> =n))"
            _refuse_token(token, "a name can be used only in the links of the node it names", hint)


def _check_token(token: re.Match[str]) -> None:
    text = token[0]
    if text in ("'", ":", "^", "="):
        _refuse_token(token, f"{text} has no meaning here", QUOTE_IT)
    if token["link"] and not _LINK.fullmatch(text):
        _refuse_token(token, f"{quoted(text)} is not a link", QUOTE_IT)
    if token["name"] and text != "*" and _NEEDS_QUOTES.search(text):
        if text[0] in '"/':
            _refuse_token(token, f"this {text[0]} is never closed")
        hint = "or write a regular expression, as in /^NP/" if "*" in text else "or retype it"
        _refuse_token(token, f"{quoted(text)} cannot stand bare", f'put it between " and ", {hint}')
    if token["regex"]:
        import regex

        try:
            regex.compile(_respell(token)[1:-1])
        except (regex.error, ValueError, RecursionError) as error:
            _refuse_token(token, f"not a regular expression: {getattr(error, 'msg', error)}")


def _check_joined(first: re.Match[str], second: re.Match[str]) -> None:
    """Refuse two tokens with no space between them, if they could be parts of one label or word."""
    if first["name"] and second[0][0] in "$%.,(":
        problem = f"{second[0][0]} would not be read as part of {quoted(first[0])}"
        _refuse_token(second, problem, f"{QUOTE_IT}; put a space before a link")
    if first["link"] and second["name"] and first[0][-1] in "-'0123456789":
        problem = f"it is not clear where the link in {quoted(first[0] + second[0])} ends"
        _refuse_token(first, problem, "put a space after the link, as in < -LRB- or <- NN")


def _respell(token: re.Match[str]) -> str:
    if token["regex"] and token[0].startswith("i@"):
        return "/(?i)" + token[0][3:]  # NLTK would lower-case it, which turns \W into \w
    return escape(token[0]) if token["string"] else token[0]


def exact_name(token: re.Match[str]) -> str | None:
    """Return the label, tag or word that a token spells in full, as a tree spells it."""
    if token["string"] and token[0].startswith('"'):
        return escape(token[0][1:-1]).replace('\\"', '"').replace("\\\\", "\\")
    return None if token[0] in _ANYTHING else token["name"]

"""Telling when a pattern asks for what a parser does not give by itself: function tags, traces."""

import re

from treewise.corpus.descriptions import Description, Name

_PHRASE = r"(?:[A-Z]+P|S|SBARQ?|SINV|SQ|FRAG|NAC|NML|PRN|RRC)"
_TAGS = "SBJ|PRD|TMP|LOC|DIR|MNR|EXT|DTV|BNF|LGS|CLR|TPC|VOC|NOM|HLN|TTL|CLF|SEZ|UNF|OBJ|OB[12]"
_ALSO_OTHER_NAMES = "ADV|PRP|PUT|IMP|ETC|APP|FOC|CND|PN|IO"
"""These are function tags only after a hyphen."""

_NAME_WITH_TAG = re.compile(rf"{_PHRASE}(-[A-Z]\w*)+([-=]\d+)*")
_EXPRESSION_WITH_TAG = re.compile(
    rf"""(?<![A-Z])({_TAGS})(?![A-Z])
       | -[]+*?(:A-Z|]*?(?<![A-Z])({_ALSO_OTHER_NAMES})(?![A-Z])
       | (?<![A-Z])((N|V|P|ADJ|ADV)P|S|SBAR)\)?\\?-(?![(?:]*(\\d|\[[01]-9))""",
    re.VERBOSE,
)
_STARRED = r"T|PRO|pro|U|ICH|EXP|RNR|PPA|NOT|OP|con|exp|arb"
_TRACE_NAME = re.compile(rf"-NONE-|\*(({_STARRED}|\?)\*)?(-\d+)?|{_PHRASE}(-[A-Z]+)*[-=]\d+")
_TRACE_EXPRESSION = re.compile(
    rf"""-NONE|NONE-|^NONE$
       | ^\^?(\\\*|\[\*\])(\$?$|-|\.|\(|\\\?|{_STARRED})
       | (?<![A-Z])({_PHRASE}|WH|{_TAGS})[^a-z]*?(-|=|\[-=\])[(?:]*(\\d|\[[01]-9|\d)""",
    re.VERBOSE,
)


def names_function_tag(description: Description) -> bool:
    """Return whether it is like NP-SBJ, /-TMP/ or /^NP-/."""
    if isinstance(description, Name):
        text = description.text.upper() if description.any_case else description.text
        return _NAME_WITH_TAG.fullmatch(text) is not None
    return _EXPRESSION_WITH_TAG.search(description.text) is not None


def names_trace(description: Description) -> bool:
    r"""Return whether it is like -NONE-, *T*-1, /^\*/ or /^WHNP-\d/. A quoted "*" is a word."""
    if isinstance(description, Name):
        is_asterisk = description.in_quotes and description.text == "*"
        return not is_asterisk and _TRACE_NAME.fullmatch(description.text) is not None
    return _TRACE_EXPRESSION.search(description.text) is not None

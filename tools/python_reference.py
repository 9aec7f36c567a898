"""The reference of Python calls, from the public names' signatures and docstrings."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from docstring_parser.attrdoc import AttributeDocstrings

import treewise
from tools.markdown_text import description, item, link, read_docstring

_SECTIONS = {
    "Models": "load Model BeamConfig nearest_phrases",
    "Tables": "surprisal_table sentiment_table measure_table summarize_opinions",
    "Trees": "Tree read_trees write_trees normalize search_trees measure_trees treebank_stats "
    "action_names binarize node_counts",
    "Training": "train_rnng train_parser train_lm TrainSettings train_sentiment SentimentSettings "
    "Composition train_merge train_cvg StructureSettings",
    "Evaluation": "score evaluate_parser evaluate_sentiment evaluate_syntaxgym evaluate_blimp "
    "evaluate_reading_times",
    "Pictures": "draw plot_surprisal plot_training plot_opinions plot_confusion plot_matrices",
    "Other libraries": "to_frame to_nltk from_nltk",
    "Errors": "TreewiseError InputError ConfigError ModelError",
}
_REST = "Results"
# Members that only the package itself uses.
_INTERNAL = {"conventions", "generate_batches", "open_all", "scorer", "chosen", "margin", "widths"}


def python_page() -> Iterator[str]:
    """Yield the page's paragraphs."""
    sections = {title: names.split() for title, names in _SECTIONS.items()}
    placed = {name for names in sections.values() for name in names}
    sections[_REST] = [name for name in treewise.__all__ if name not in placed]

    yield "# Python"
    yield description(read_docstring(treewise.__doc__))
    yield "\n".join(
        f"- {title}: {', '.join(link(f'`{name}`', name) for name in names)}"
        for title, names in sections.items()
    )
    for title, names in sections.items():
        yield f"## {title}"
        for name in names:
            value = getattr(treewise, name)
            yield f"### {name}"
            yield from _class(value) if inspect.isclass(value) else _function(name, value)


def _function(name: str, function: Callable[..., Any]) -> Iterator[str]:
    yield f"```py\n{_signature(name, function)}\n```"
    yield from _described(function)


def _described(value: Any) -> Iterator[str]:
    docstring = read_docstring(inspect.getdoc(value))
    yield description(docstring)
    yield "\n".join(item(own.arg_name, own.description) for own in docstring.params)


def _signature(name: str, function: Callable[..., Any]) -> str:
    """Return a call with its defaults and result. Most arguments' types have private names."""
    signature = inspect.signature(function)
    bare = [
        p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"
    ]
    call = name + str(inspect.Signature(bare))
    call = textwrap.fill(call, 80, subsequent_indent="    ", break_on_hyphens=False)
    if (result := signature.return_annotation) not in (None, "None", signature.empty):
        written = result if isinstance(result, str) else inspect.formatannotation(result)
        call += " -> " + re.sub(r"(\w+\.)+", "", written)
    return call


def _class(kind: type) -> Iterator[str]:
    """Describe a class, and then the fields, properties and methods that treewise gives it."""
    yield from _described(kind)
    own = [base for base in reversed(kind.__mro__) if base.__module__.startswith("treewise.")]
    attributes = dict.fromkeys(f.name for f in fields(kind)) if is_dataclass(kind) else {}
    for base in own:
        documented = AttributeDocstrings().get_attr_docs(base)
        attributes |= {name: text for name, (text, _, _) in documented.items()}
    members = {name: member for base in own for name, member in vars(base).items()}
    attributes |= {name: m.__doc__ for name, m in members.items() if isinstance(m, property)}
    attributes = {name: text for name, text in attributes.items() if _is_public(name)}
    bare = "`, `".join(name for name, text in attributes.items() if not text)
    described = [item(name, text) for name, text in attributes.items() if text]
    yield "\n".join([item(bare, None)] * bool(bare) + described)
    for name in filter(_is_public, vars(kind)):
        if inspect.isfunction(method := getattr(kind, name, None)):
            yield f"#### {kind.__name__}.{name}"
            yield from _function(name, method)


def _is_public(name: str) -> bool:
    return not name.startswith("_") and name not in _INTERNAL

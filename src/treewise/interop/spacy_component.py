"""The spaCy pipeline component, `nlp.add_pipe("treewise")`.

spaCy imports this module in every program that makes a pipeline. So until a component is added,
it loads no network and claims no attribute.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from treewise.core.errors import ConfigError, quoted
from treewise.core.extras import require
from treewise.core.options import BeamConfig, ParseMethod, refuse_unused
from treewise.core.settings import check_choice
from treewise.interop.analysis import encode
from treewise.interop.spacy_attributes import record_key, register
from treewise.text.conventions import Conventions
from treewise.text.sentences import Sentence
from treewise.text.tokens import Token, tokenize

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

    from treewise.model import Model

log = logging.getLogger("treewise")


@dataclass(frozen=True, slots=True, kw_only=True)
class ComponentSettings:
    """What a pipeline's config may set. docs/reference/ecosystem.md lists each."""

    model: str | None
    parser: str | None
    method: ParseMethod | None
    surprisal: bool
    sentiment: bool
    beam: BeamConfig | None
    device: str


class Component:
    """Analyses each sentence of a document, and keeps the results in its `user_data`."""

    def __init__(self, settings: ComponentSettings) -> None:
        self._settings = settings
        self._loaded: Model | None = None
        register(surprisal=settings.surprisal, sentiment=settings.sentiment)

    def __reduce__(self) -> tuple[Any, ...]:
        return Component, (self._settings,)

    def __call__(self, doc: "Doc") -> "Doc":
        self._analyse([doc])
        return doc

    def pipe(self, docs: "Iterable[Doc]", *, batch_size: int = 128) -> "Iterator[Doc]":
        """Analyse the sentences of many documents together, which is faster."""
        stream = iter(docs)
        while batch := list(islice(stream, batch_size)):
            self._analyse(batch)
            yield from batch

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Copy a user's model into a saved pipeline, so that it can be moved."""
        if self._settings.model is None and self._settings.parser is None:
            return
        from treewise.store.parts import copy_part

        for name, folder in self._model().parts.folders().items():
            copy_part(folder, Path(path), name)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "Component":
        """Use the copy that `to_disk` made, if the config names a model."""
        named = self._settings.model is not None or self._settings.parser is not None
        if named and Path(path).is_dir():
            self._settings = replace(self._settings, model=str(Path(path).resolve()), parser=None)
            self._loaded = None
        return self

    def _model(self) -> "Model":
        """Open the model on first use: `from_disk` may yet name another, or none be needed."""
        if self._loaded is None:
            from treewise.model import load

            settings = self._settings
            self._loaded = load(settings.model, parser=settings.parser, device=settings.device)
        return self._loaded

    def _analyse(self, docs: "Sequence[Doc]") -> None:
        if not all(doc.has_annotation("SENT_START") for doc in docs):
            raise ConfigError(
                "the treewise component needs sentences\n"
                'hint: add nlp.add_pipe("sentencizer") before it'
            )
        from treewise.parsing.methods import parsing_conventions

        model, settings = self._model(), self._settings
        spans = [span for doc in docs for span in doc.sents]
        conventions = parsing_conventions(model.parts, settings.method)
        sentences = [_split(span, conventions) for span in spans]
        beam = settings.beam if settings.method == "beam" else None
        parses = model.parse(sentences, method=settings.method, beam=beam)
        texts = [sentence.text for sentence in sentences]
        measures = model.surprisal(texts, beam=settings.beam) if settings.surprisal else None
        parsed = [
            replace(sentence, tree=parse.tree, flaw=parse.message)
            for sentence, parse in zip(sentences, parses, strict=True)
        ]
        sentiments = model.sentiment(parsed) if settings.sentiment else None
        for k, (span, parse) in enumerate(zip(spans, parses, strict=True)):
            measured = measures[k] if measures else None
            if message := parse.message or (measured and measured.message):
                log.warning("%s: %s", quoted(parse.text), message)
            record = encode(parse, measured, sentiments[k] if sentiments else None)
            span.doc.user_data[record_key(span)] = record


def _split(span: "Span", conventions: Conventions) -> Sentence:
    """Split wherever spaCy or the model would. White space gives no token."""
    tokens = []
    for word in span:
        start = word.idx - span.start_char
        pieces = tokenize(word.text, conventions)
        tokens += [Token(piece.text, start + piece.start, start + piece.end) for piece in pieces]
    return Sentence(span.text, tuple(tokens))


def make_component(
    nlp: Any,
    name: str,
    model: str | None = None,
    parser: str | None = None,
    method: str | None = None,
    surprisal: bool = False,
    sentiment: bool = False,
    action_beam: int | None = None,
    device: str = "cpu",
) -> Component:
    """Build the component from a pipeline's config."""
    check_choice("method", method, ParseMethod | None)
    if method != "beam" and not surprisal:
        refuse_unused('without surprisal or the method "beam"', action_beam=action_beam)
    if getattr(nlp.tokenizer, "segmenter", None) == "char":
        log.warning(
            "this pipeline makes a token of each Chinese character, so trees will have no words; "
            "give spaCy's tokenizer a segmenter, such as jieba"
        )
    return Component(
        ComponentSettings(
            model=model,
            parser=parser,
            method=cast(ParseMethod | None, method),
            surprisal=surprisal,
            sentiment=sentiment,
            beam=None if action_beam is None else BeamConfig(action_beam=action_beam),
            device=device,
        )
    )


require("spacy", "spacy", "the spaCy component").Language.factory(
    "treewise", func=make_component, requires=["doc.sents"]
)

"""The models on offer. A request picks one by name, and can make the server open no other."""

from collections.abc import Sequence
from dataclasses import asdict

from treewise.core.errors import ConfigError, quoted
from treewise.model import PLAIN_PREFIX, Model, PlainModel, load
from treewise.parts import BUNDLED, PARTS, parser_home
from treewise.web.answers import Answers, Json
from treewise.web.limits import Limits


class OfferedModels:
    """The models named when the server starts, of which the first is the default, and the bundled.

    The named ones are loaded at once, so that a damaged one is found at once. The others wait
    until they are asked for, as they may need an extra or a download.
    """

    def __init__(self, named: Sequence[Model], limits: Limits) -> None:
        self._limits, self._default = limits, named[0]
        self._answers: dict[str, Answers] = {}
        bundled = sorted(folder.name for folder in BUNDLED.glob("*/"))
        for model in named:
            model.open_all()
            name = _name(model)
            # A bundled model's name always means that model, so that links and examples hold.
            taken = [] if _is_bundled(model) else [*bundled, *self._answers]
            self._answers[_unused(name, taken)] = Answers(model, limits, loaded=True)
        self._parts = list(self._default.info())
        for name in bundled:
            if name not in self._answers:
                model = load(BUNDLED / name, device=str(self._default.device))
                self._answers[name] = Answers(model, limits, loaded=False)

    def find(self, name: str | None) -> Answers:
        if name is None:
            return next(iter(self._answers.values()))
        if name not in self._answers:
            raise ConfigError(
                f"this server has no model {quoted(name)}\n"
                f"hint: in the Model menu, choose {_either([*self._answers])}"
            )
        return self._answers[name]

    def unavailable(self, name: str | None) -> dict[str, str]:
        """Return why a model cannot serve each route that it cannot, and which models can."""
        name, reasons = name or next(iter(self._answers)), {}
        for route, part in self.find(name).missing.items():
            able = [other for other, own in self._answers.items() if route not in own.missing]
            hint = f"\nhint: in the Model menu, choose {_either(able)}" if able else ""
            reasons[route] = f"this view needs {PARTS[part].description}, which {name} lacks{hint}"
        return reasons

    def describe(self) -> Json:
        """Describe the default model, and list them all."""
        return {
            "name": self._default.path.resolve().name,
            "parts": self._parts,
            "tokenizer": self._default.conventions(self._parts[0]).tokenizer,
            "unavailable": self.unavailable(None),
            "limits": asdict(self._limits),
            "models": list(self._answers),
        }


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _borrowed_parser(model: Model) -> str:
    """Return the name of the model that lends this one its parser, or ''."""
    parser = model.parts.find("parser")
    borrowed = parser and parser.parent != parser_home(model.path)
    return parser.parent.resolve().name if parser and borrowed else ""


def _is_bundled(model: Model) -> bool:
    return model.path.resolve().parent == BUNDLED.resolve() and not _borrowed_parser(model)


def _name(model: Model) -> str:
    if isinstance(model, PlainModel):
        return PLAIN_PREFIX + model.hub_name.rpartition("/")[2]
    name, lender = model.path.resolve().name, _borrowed_parser(model)
    return f"{name} with the parser of {lender}" if lender else name


def _unused(name: str, taken: Sequence[str]) -> str:
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(own for own in (name, *numbered) if own not in taken)

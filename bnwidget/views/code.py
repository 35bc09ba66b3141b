"""Python source that repeats a result."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.evaluate.comparison import Comparison
from bnwidget.learn.estimator import Estimator

_LINE = 64
# Labels of these modules' types, such as dates, are written as their repr.
_MODULES = ("datetime", "decimal", "pandas")


def fit_code(
    estimator: Estimator[Any],
    *,
    source: str | None = None,
    weighted: bool = False,
    stop: int | None = None,
    **arguments: object,
) -> str:
    """Code that ends with the estimator fitted, as `fit`.

    Args:
        estimator: Its settings are written, where they differ from the defaults.
        source: An expression for the table. Without one, the code expects it as `df`.
        weighted: Whether the code expects an array of `weights` too.
        stop: The number of the step after which the fit was stopped.
        arguments: Those of `fit` that name a column.
    """
    writer = _Writer()
    given = [source or "df"]
    given += [f"{key}={name!r}" for key, name in arguments.items() if name is not None]
    given += ["weights=weights"] * weighted
    if stop is not None:
        given.append(f"on_iteration=lambda step: step.number >= {stop}")
    learner = writer.literal(estimator.clone(progress=True))
    return writer.script(f"fit = {learner}{_enclosed('.fit(', given, ')')}")


def result_code(result: Estimator[Any] | Comparison, source: str | None = None) -> str:
    """Code that repeats a finished fit or a comparison."""
    if isinstance(result, Comparison):
        return _comparison_code(result, source)
    name, weighted = weights_of(result)
    settings = result.clone(random_state=result.seed_)
    named = {"time": getattr(result, "time_", None), "weights": name, **_grouping(result)}
    code = fit_code(settings, source=source, weighted=weighted, **named)
    if result.partial_:
        code += "\n# The fit was stopped early, and this code runs to the end."
    return code


def call_code(start: str, arguments: Sequence[Any], options: Mapping[str, Any]) -> str:
    """A call that begins with `start`, after the imports that its values need."""
    writer = _Writer()
    given = list(map(writer.literal, arguments))
    given += [f"{name}={writer.literal(value)}" for name, value in options.items()]
    return "\n".join([*sorted(writer.imports), _enclosed(f"{start}(", given, ")")])


def _comparison_code(comparison: Comparison, source: str | None) -> str:
    writer = _Writer()
    learners = {name: fit.clone(progress=True) for name, fit in comparison.fits.items()}
    first = next(iter(comparison.fits.values()))
    (name, weighted), cluster = weights_of(first), _grouping(first)["cluster"]
    given = [
        source or "df",
        *["truth"] * (comparison.truth is not None),
        f"learners={writer.literal(learners)}",
        *[f"weights={name!r}"] * (name is not None),
        *["weights=weights"] * weighted,
        *[f"cluster={cluster!r}"] * (cluster is not None),
        f"{comparison.run_name}s={comparison.runs}",
        f"random_state={comparison.seed}",
    ]
    return writer.script(f"comparison = {_enclosed('bn.compare(', given, ')')}")


def weights_of(fit: Estimator[Any]) -> tuple[str | None, bool]:
    """The weight column, and whether there were weights that are no column."""
    name = next((d.name for d in fit.preparation_.decisions if d.role == "weight"), None)
    table = fit.fingerprint_
    return name, name is None and table.effective_rows != table.rows


def cluster_argument(names: Sequence[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else list(names)


def _grouping(fit: Estimator[Any]) -> dict[str, Any]:
    """The arguments that give a fit's people and clusters. False keeps any from being found."""
    kinds = {decision.kind for decision in fit.preparation_.decisions}
    none = False if kinds & {"repeated id", "unit"} else None
    names = fit.preparation_.cluster
    people = {"id": fit.id_ or none} if isinstance(fit, TransferDBN) else {}
    return {**people, "cluster": cluster_argument(names) if names else none}


class _Writer:
    """Writes values as source, and keeps the imports that they need."""

    def __init__(self) -> None:
        self.imports: set[str] = set()

    def script(self, statement: str) -> str:
        return "\n".join([*sorted(self.imports), "import bnwidget as bn", "", statement])

    def literal(self, value: Any) -> str:
        if is_dataclass(value):
            settings = [
                f"{field.name}={text}"
                for field in fields(value)
                if field.init
                and (text := self.literal(getattr(value, field.name)))
                != self.literal(field.default)
            ]
            return _enclosed(f"bn.{type(value).__name__}(", settings, ")")
        if isinstance(value, slice):
            return f"slice({value.start}, {value.stop})"
        if isinstance(value, Mapping):
            pairs = [f"{str(key)!r}: {self.literal(item)}" for key, item in value.items()]
            return _enclosed("{", pairs, "}")
        if isinstance(value, tuple) and len(value) > 1 and not any(map(_is_collection, value)):
            return _enclosed("(", list(map(self.literal, value)), ")")
        if _is_collection(value):
            items = list(map(self.literal, value))
            return _enclosed("[", sorted(items) if isinstance(value, Set) else items, "]")
        return self._scalar(value.item() if isinstance(value, np.generic) else value)

    def _scalar(self, value: Any) -> str:
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        module, text = type(value).__module__.partition(".")[0], repr(value)
        if module not in _MODULES:
            return text
        self.imports.add(f"import {module}")
        return f"{module}.{text.removeprefix(f'{module}.')}"


def _is_collection(value: Any) -> bool:
    return np.iterable(value) and not isinstance(value, str | bytes)


def _enclosed(opening: str, items: list[str], closing: str) -> str:
    """On one line if that is short, and otherwise an item a line."""
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and len(line) <= _LINE:
        return line
    indented = ("    " + item.replace("\n", "\n    ") + "," for item in items)
    return "\n".join([opening, *indented, closing])

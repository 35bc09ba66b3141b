"""Fits as versioned JSON. Nothing in a file is ever run, and no file chooses a class freely."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from bnwidget.answers.links import wary_of_triangles
from bnwidget.data.prepare.preparation import as_cases
from bnwidget.data.prepare.weights import Weights
from bnwidget.disk import PathLike, as_path, naming, read_bytes, write_atomically
from bnwidget.dynamic.results import Dynamic
from bnwidget.dynamic.transfer_dbn import TransferDBN
from bnwidget.dynamic.waves import one_table
from bnwidget.errors import BNWidgetError, DataError, FormatError, SettingError
from bnwidget.formats.native import (
    dump_document,
    network_from_plain,
    parse_document,
)
from bnwidget.formats.plain import record_from_plain, record_to_plain, value_to_plain
from bnwidget.learn.bngs import BNGS
from bnwidget.learn.em.structural_em import StructuralEM
from bnwidget.learn.estimator import Estimator, Rows
from bnwidget.learn.result import Fingerprint, Learned, Result
from bnwidget.storage import version_1
from bnwidget.storage.settings import settings_from_plain, settings_to_plain

_KINDS: Mapping[str, tuple[type[Estimator[Any]], type[Result]]] = {
    "BNGS": (BNGS, Learned),
    "StructuralEM": (StructuralEM, Learned),
    "TransferDBN": (TransferDBN, Dynamic),
}
_UNCHECKED = ("format", "version", "kind", "libraries", "checksum")


def save_fit(fit: Estimator[Any], path: PathLike, *, watched: bool) -> None:
    """See `Estimator.save`."""
    path = as_path(path)
    if not path.name.lower().endswith((".json", ".json.gz")):
        raise FormatError(
            f"cannot write {path}: a fit is saved as .json or .json.gz; "
            "fit.network_.save(path) writes the network alone in other formats"
        )
    kind = next(kind for kind, (base, _) in _KINDS.items() if isinstance(fit, base))
    result = fit._to_save(watched)
    with naming(path):
        body = {"settings": settings_to_plain(fit), **record_to_plain(result)}
    del body["libraries"]
    document = {"libraries": dict(result.libraries), "checksum": _checksum(body), **body}
    write_atomically(path, dump_document(kind, document))


def load(path: PathLike, data: pd.DataFrame | None = None, *, weights: Weights = None) -> Any:
    """Open a fit saved by `fit.save`, or a network saved as JSON, without learning again.

    A file does not hold the table. The picture, summary, report, stepper and queries need none,
    and nor does `impute(df)`. For `impute()`, `imputations` and `arc_strength`, give it back.

    Args:
        path: A `.json` or `.json.gz` file.
        data: The table that the fit was learned from. Any other is refused.
        weights: Its weights, if they were not one of its columns.
    """
    path = as_path(path)
    content = read_bytes(path)
    with naming(path):
        document = parse_document(content)
        is_network = document.get("kind") == "network"
        result = network_from_plain(document.get("network")) if is_network else _fit(document)
    if data is not None and isinstance(result, Estimator):
        _attach(result, data, weights)
    elif data is not None or weights is not None:
        raise SettingError("data goes with a saved fit, not a network, and weights go with data")
    return result


def _fit(document: dict[str, Any]) -> Estimator[Any]:
    if (kind := str(document.get("kind"))) not in _KINDS:
        raise FormatError(f"it holds a {kind!r:.40}, which is neither a fit nor a network")
    base, record = _KINDS[kind]
    try:
        body = {key: value for key, value in document.items() if key not in _UNCHECKED}
        if document.get("checksum") != _checksum(body):
            raise FormatError("it was damaged or edited after saving: its checksum does not match")
        if document["version"] == 1:
            body = version_1.upgraded(body)
        fit = base().set_params(**settings_from_plain(body.pop("settings")))
        libraries = {name: str(number) for name, number in document["libraries"].items()}
        result = record_from_plain(record, body | {"libraries": value_to_plain(libraries)})
    except BNWidgetError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as e:
        raise FormatError(f"it holds no whole {kind} ({e!r:.100})") from None
    if isinstance(result, Learned) and result.links:  # An older file's are decided by votes alone.
        result = replace(result, links=wary_of_triangles(result.links))
    return fit._fitted(result, None)


def _attach(fit: Estimator[Any], data: pd.DataFrame, weights: Weights) -> None:
    """Give a fit its table back, if these are the rows that were fitted."""
    if isinstance(fit, TransferDBN):
        data = one_table(data, fit.time_ if isinstance(data, pd.DataFrame) else None)[0]
    if any(decision.kind == "count" for decision in fit.preparation_.decisions):
        data = as_cases(data, fit.columns, weights)
    table = fit.preparation_.encode(data, weights=weights)
    given, saved = Fingerprint.of(table), fit.fingerprint_
    if given.digest != saved.digest:
        raise DataError(
            f"This is not the table that the fit was learned from, which had {saved.rows:,} rows; "
            f"this one has {given.rows:,}. Their values and their order must be the same"
        )
    if not math.isclose(given.effective_rows, saved.effective_rows, rel_tol=1e-7):
        raise DataError("The fit was learned with other weights; give the same ones, as weights=")
    fit._fitted(fit.result_, Rows(data.copy(), table))


def _checksum(body: dict[str, Any]) -> str:
    """Of the content and not its spelling, so that spacing and line ends may change."""
    return hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()

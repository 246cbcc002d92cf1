"""Parameters as the JSON that the library reads. It checks their values, and we their types."""

import math
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np

from sulearn._errors import InputError
from sulearn._table import as_text

Settings = dict[str, Any]
"""The library's settings, under its names. One that is absent has its default."""

_ROLES = "id weight ignore pairs_from group known_column strata cluster".split()
"""The parameters that name columns which are no features."""
_COLUMNS = [*_ROLES, *"categorical control by as_is label shared".split()]
_NUMBERS = (
    "prior lam share accuracy pairs_per_person arbitrary matched silent outside known"
).split()
_INTEGERS = "seed threads draws min_count n_classes columns people pairs".split()
_RANGES = {"seed": (0, 2**64 - 1), "threads": (1, 1024), "min_count": (1, 2**31)}
_LISTS = (
    "lam ignore categorical control by pairs_from as_is "
    "classes share people pairs pairs_per_person silent"
).split()
"""The parameters that take several values."""
_NEEDED = ("seed", "draws", "columns", "outside", "known")
"""Those for which None does not stand for the default."""


def parse(params: Mapping[str, Any], names: list[str] | None = None) -> Settings:
    """Read parameters of the estimators or of `plan`, for data with these column names."""
    settings: Settings = {}
    for key, value in params.items():
        is_auto = isinstance(value, str) and value == "auto"
        if is_auto and key in ("prior", "lam", "date_order"):
            continue
        if key == "missing":
            settings[key] = _missing(value, names)
        elif key in _LISTS:
            settings[key] = [_read(key, one, names) for one in several(value)]
            if key == "lam" and value is not None and not settings[key]:
                raise invalid(key, value, "at least one number")
        elif value is not None or key in _NEEDED:
            is_open = is_auto and key == "n_classes"
            settings[key] = value if is_open else _read(key, value, names)
    settings["lambdas"] = settings.pop("lam", [])
    settings["assess"] = not settings.pop("no_verdict", False)
    if settings.get("pairs_from") and "id" not in settings:
        raise invalid("id", None, "the column of the ids that `pairs_from` holds")
    return settings


def _read(key: str, value: object, names: list[str] | None) -> object:
    if key in _COLUMNS:
        return _column_name(key, value, names)
    if key in _INTEGERS:
        return integer(key, value, *_RANGES.get(key, (0, 2**31)))
    if key not in _NUMBERS:
        is_flag = key in ("keep_totals", "no_verdict", "no_control")
        return bool(value) if is_flag else as_text(value)
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    raise invalid(key, value, "a number")


def no_features(settings: Settings) -> list[tuple[str, str]]:
    """Return the columns that nothing may learn from, each after its parameter."""
    controls = {name.casefold() for name in settings["control"]}
    return [
        (key, name)
        for key in _ROLES
        for name in several(settings.get(key))
        if key not in ("strata", "cluster") or name.casefold() not in controls
    ]


def integer(key: str, value: object, least: int, most: int) -> int:
    """Return a parameter that must be an integer in this range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise invalid(key, value, f"an integer from {least} to {most}")
    return int(value)


def invalid(key: str, value: object, wanted: str) -> InputError:
    code = {"prior": "prior", "lam": "lambda"}.get(key, "option")
    choice = ', or "auto"' if key in ("prior", "lam", "n_classes") else ""
    message = f"`{key}` is {reprlib.repr(value)}; give {wanted}{choice}"
    return InputError(f"invalid-{code}", message)


def several(value: object) -> list[Any]:
    if isinstance(value, np.ndarray):
        return list(value.ravel())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def _column_name(key: str, column: object, names: list[str] | None) -> str:
    if isinstance(column, str):
        return column
    if isinstance(column, Integral) and not isinstance(column, bool):
        at = int(column)
        if at >= 0 and (names is None or at < len(names)):
            # The table crate numbers the columns of an array from 1.
            return names[at] if names else f"column{at + 1}"
    wanted = "a column's name, or its position from 0"
    if argument := {"group": "groups", "known_column": "known_classes"}.get(key):
        wanted += f"; a value for each row goes in the argument `{argument}`"
    raise invalid(key, column, wanted)


def _missing(missing: object, names: list[str] | None) -> list[str]:
    by_column = missing if isinstance(missing, Mapping) else {None: missing}
    return [
        ("" if key is None else _column_name("missing", key, names) + "=")
        + as_text(value)
        for key, values in by_column.items()
        for value in several(values)
    ]

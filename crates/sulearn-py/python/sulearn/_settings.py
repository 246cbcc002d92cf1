"""The estimator's parameters, checked for type. The library checks their values."""

import json
import math
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

import numpy as np

from sulearn._errors import InputError
from sulearn._pairs import position
from sulearn._table import as_id, as_text

_NAMES = ("estimator", "loss", "solver", "design", "scale", "date_order", "unknown_ids")
_COLUMN = ("id", "weight", "strata", "cluster", "group", "known_column")
_COLUMNS = ("ignore", "categorical", "control", "by", "pairs_from", "as_is")
_INTEGERS = {
    "seed": (0, 2**64 - 1),
    "threads": (1, 1024),
    "draws": (0, 2**31),
    "min_count": (1, 2**31),
}


@dataclass
class Settings:
    """The library's settings, under its names. It alone says what "auto" means."""

    estimator: str = "auto"
    loss: str = "auto"
    solver: str = "auto"
    prior: float | None = None
    lambdas: list[float] = field(default_factory=list)
    models: list[str] = field(default_factory=lambda: ["linear"])
    """A teacher may try several."""
    scale: str = "auto"
    design: str = "auto"
    n_classes: int | str = 2
    seed: int = 0
    threads: int = 0
    assess: bool = True
    draws: int = 20
    id: str | None = None
    ignore: list[str] = field(default_factory=list)
    categorical: list[str] = field(default_factory=list)
    control: list[str] = field(default_factory=list)
    by: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    as_is: list[str] = field(default_factory=list)
    keep_totals: bool = False
    min_count: int | None = None
    weight: str | None = None
    strata: str | None = None
    cluster: str | None = None
    group: str | None = None
    known_column: str | None = None
    pairs_from: list[str] = field(default_factory=list)
    unknown_ids: str = "error"
    date_order: str = "auto"
    known: list[tuple[int | str, str]] = field(default_factory=list)

    @classmethod
    def parse(cls, params: Mapping[str, Any], names: list[str] | None) -> "Settings":
        """Read the parameters that are given, for data with these column names."""
        settings = cls()
        fields = vars(settings)
        for key, value in params.items():
            if value is None and key not in ("seed", "draws"):
                continue
            if key in _NAMES:
                fields[key] = str(value)
            elif key in _COLUMNS:
                fields[key] = [column_name(key, one, names) for one in several(value)]
            elif key in _COLUMN:
                fields[key] = column_name(key, value, names)
            elif key in _INTEGERS:
                fields[key] = integer(key, value, *_INTEGERS[key])
        if not _is_auto(prior := params.get("prior")):
            settings.prior = number("prior", prior)
        if not _is_auto(lam := params.get("lam")):
            settings.lambdas = [number("lam", x) for x in several(lam)]
            if not settings.lambdas:
                raise _invalid("lam", lam, 'at least one number, or "auto"')
        n_classes = params.get("n_classes", 2)
        if isinstance(n_classes, Integral) and 0 <= int(n_classes) < 2**63:
            settings.n_classes = int(n_classes)
        elif isinstance(n_classes, str) and n_classes == "auto":
            settings.n_classes = "auto"
        else:
            raise _invalid("n_classes", n_classes, 'an integer from 2, or "auto"')
        settings.models = [str(params.get("model", "linear"))]
        settings.keep_totals = bool(params.get("keep_totals"))
        settings.assess = not params.get("no_verdict")
        settings.missing = _missing(params.get("missing"), names)
        settings.known = _known(params.get("known"), by_id=settings.id is not None)
        if settings.pairs_from and settings.id is None:
            raise _invalid("id", None, "the column of the ids that `pairs_from` holds")
        return settings

    @property
    def json(self) -> str:
        """All of them, as the native module reads them."""
        return json.dumps(vars(self))

    def no_features(self) -> list[tuple[str, str]]:
        """Return the columns that nothing may learn from, each after its parameter."""
        roles = ("id", "weight", "ignore", "pairs_from", "group", "known_column")
        controls = {name.casefold() for name in self.control}
        return [
            (key, str(name))
            for key in (*roles, "strata", "cluster")
            for name in several(getattr(self, key))
            if key in roles or str(name).casefold() not in controls
        ]

    def add_categorical(self, names: list[str]) -> None:
        """Declare these columns categorical, unless they have another role."""
        taken = {name.casefold() for _, name in self.no_features()}
        self.categorical += [name for name in names if name.casefold() not in taken]


def integer(key: str, value: object, least: int, most: int) -> int:
    """Return a parameter that must be an integer in this range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise _invalid(key, value, f"an integer from {least} to {most}")
    return int(value)


def _invalid(key: str, value: object, wanted: str) -> InputError:
    code = {"prior": "prior", "lam": "lambda"}.get(key, "option")
    message = f"`{key}` is {reprlib.repr(value)}; give {wanted}"
    return InputError(f"invalid-{code}", message)


def _is_auto(value: object) -> bool:
    return value is None or (isinstance(value, str) and value == "auto")


def several(value: object) -> list[object]:
    if isinstance(value, np.ndarray):
        return list(value.ravel())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def number(key: str, value: object) -> float:
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    can_choose = key in ("prior", "lam")
    raise _invalid(key, value, 'a number, or "auto"' if can_choose else "a number")


def column_name(key: str, column: object, names: list[str] | None) -> str:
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
    raise _invalid(key, column, wanted)


def _missing(missing: object, names: list[str] | None) -> list[str]:
    if not isinstance(missing, Mapping):
        return [as_text(value) for value in several(missing)]
    return [
        ("" if key is None else column_name("missing", key, names) + "=")
        + as_text(value)
        for key, values in missing.items()
        for value in several(values)
    ]


def _known(known: object, by_id: bool) -> list[tuple[int | str, str]]:
    if known is None:
        return []
    if not isinstance(known, Mapping) or not all(
        isinstance(n, str) for n in known.values()
    ):
        raise _invalid("known", known, 'a dict from rows to class names, as {0: "yes"}')
    if by_id:
        return [(as_id(row), name) for row, name in known.items()]
    return [
        (integer("known", position(row, "known"), 0, 2**63 - 1), name)
        for row, name in known.items()
    ]

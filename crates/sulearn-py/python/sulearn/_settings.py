"""The estimator's parameters, checked for type. The library checks their values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from sulearn._errors import InputError
from sulearn._pairs import position, row_id
from sulearn._table import as_text


@dataclass
class Settings:
    """What the native module takes, with None for "auto"."""

    estimator: str | None
    loss: str | None
    solver: str | None
    prior: float | None
    lambdas: list[float]
    model: str
    scale: str
    design: str | None
    seed: int
    threads: int
    id: str | None
    ignore: list[str]
    categorical: list[str]
    missing: list[str]
    weight: str | None
    pairs_from: list[str]
    unknown_ids: str
    date_order: str | None
    known: list[tuple[int | str, str]]
    assess: bool = True

    @classmethod
    def parse(cls, params: Mapping[str, Any], names: list[str] | None) -> "Settings":
        """Read the parameters, for data with these column names."""

        def choice(key: str) -> str | None:
            return None if _is_auto(params[key]) else str(params[key])

        def columns(key: str) -> list[str]:
            return [_column(key, column, names) for column in _several(params[key])]

        def column(key: str) -> str | None:
            return None if params[key] is None else _column(key, params[key], names)

        prior, lam = params["prior"], params["lam"]
        lambdas = [] if _is_auto(lam) else [_number("lam", x) for x in _several(lam)]
        if not lambdas and not _is_auto(lam):
            raise _invalid("lam", lam, 'at least one number, or "auto"')
        if columns("pairs_from") and params["id"] is None:
            raise _invalid("id", None, "the column of the ids that `pairs_from` holds")
        return cls(
            estimator=choice("estimator"),
            loss=choice("loss"),
            solver=choice("solver"),
            prior=None if _is_auto(prior) else _number("prior", prior),
            lambdas=lambdas,
            model=str(params["model"]),
            scale=str(params["scale"]),
            design=choice("design"),
            seed=integer("seed", params["seed"], 0, 2**64 - 1),
            threads=threads(params["threads"]),
            id=column("id"),
            ignore=columns("ignore"),
            categorical=columns("categorical"),
            missing=_missing(params["missing"], names),
            pairs_from=columns("pairs_from"),
            unknown_ids=str(params["unknown_ids"]),
            date_order=date_order(params["date_order"]),
            weight=column("weight"),
            known=_known(params["known"], by_id=params["id"] is not None),
        )

    def add_categorical(self, names: list[str]) -> None:
        """Declare these columns categorical, unless they have another role."""
        others = (self.id, self.weight, *self.ignore, *self.pairs_from)
        taken = {name.casefold() for name in others if name}
        self.categorical += [name for name in names if name.casefold() not in taken]


def threads(value: object) -> int:
    """Return the number of threads, or 0 for all cores."""
    return 0 if value is None else integer("threads", value, 1, 1024)


def date_order(value: object) -> str | None:
    """Return the order of day and month, or None to find it from the data."""
    return None if _is_auto(value) else str(value)


def integer(key: str, value: object, least: int, most: int) -> int:
    """Return a parameter that must be an integer in this range."""
    if not isinstance(value, Integral) or not least <= int(value) <= most:
        raise _invalid(key, value, f"an integer from {least} to {most}")
    return int(value)


def _invalid(key: str, value: object, wanted: str) -> InputError:
    code = {"prior": "invalid-prior", "lam": "invalid-lambda"}.get(
        key, "invalid-option"
    )
    return InputError(code, f"`{key}` is {value!r}; give {wanted}")


def _is_auto(value: object) -> bool:
    return value is None or (isinstance(value, str) and value == "auto")


def _several(value: object) -> list[object]:
    if isinstance(value, np.ndarray):
        return list(value.ravel())
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


def _number(key: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise _invalid(key, value, 'a number, or "auto"')
    return float(value)


def _column(key: str, column: object, names: list[str] | None) -> str:
    if isinstance(column, str):
        return column
    if isinstance(column, Integral) and not isinstance(column, bool):
        at = int(column)
        if at >= 0 and (names is None or at < len(names)):
            # The table crate numbers the columns of an array from 1.
            return names[at] if names else f"column{at + 1}"
    raise _invalid(key, column, "a column's name, or its position from 0")


def _missing(missing: object, names: list[str] | None) -> list[str]:
    if not isinstance(missing, Mapping):
        return [as_text(value) for value in _several(missing)]
    return [
        ("" if key is None else _column("missing", key, names) + "=") + as_text(value)
        for key, values in missing.items()
        for value in _several(values)
    ]


def _known(known: object, by_id: bool) -> list[tuple[int | str, str]]:
    if known is None:
        return []
    if not isinstance(known, Mapping) or not all(
        isinstance(n, str) for n in known.values()
    ):
        raise _invalid("known", known, 'a dict from rows to class names, as {0: "yes"}')
    if by_id:
        return [(row_id(row), name) for row, name in known.items()]
    return [
        (integer("known", position(row, "known"), 0, 2**63 - 1), name)
        for row, name in known.items()
    ]

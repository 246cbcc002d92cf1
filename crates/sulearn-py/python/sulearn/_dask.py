"""The squared loss on Dask arrays and frames.

One pass merges the library's sums across partitions. A second fetches a bounded
random subsample, on which the library chooses the prior and λ and gives its verdict.
"""

from dataclasses import dataclass
from typing import Any

import dask
import numpy as np

from sulearn import _native
from sulearn._errors import InputError
from sulearn._pairs import UNLABELED, Given, Pairs
from sulearn._settings import Settings
from sulearn._table import Floats, Integers, Table, as_floats, as_table, column_names

SUBSAMPLE = 20_000
"""The most unlabeled rows, and the most pairs of each kind, that are fetched."""
SUBSAMPLE_CELLS = 1 << 22
"""Fewer are fetched of wide data, to hold about this many numbers."""


@dataclass
class Reduced:
    """All that a fit needs of the data."""

    sums: str
    table: Table
    weights: Floats | None
    pairs: list[Pairs | None]
    counts: dict[str, int]
    """The report's counts, for all the data."""


@dataclass
class _Partitioned:
    parts: list[Any]
    """Delayed matrices, whose last column holds the weights if there are any."""
    starts: Integers
    """The position of each part's first row, and then the number of rows."""
    sums: str

    @classmethod
    def scan(
        cls, X: Any, columns: list[Any] | None, role: int, weighted: bool = False
    ) -> "_Partitioned":
        if columns is not None and hasattr(X, "columns"):
            if absent := [name for name in columns if name not in list(X.columns)]:
                raise InputError("missing-column", f"there is no column {absent[0]!r}")
            X = X[columns]
        if not dask.is_dask_collection(X):
            blocks = [X]
        elif hasattr(X, "columns"):
            blocks = list(X.to_delayed())
        elif X.ndim == 2:
            blocks = list(X.rechunk({1: -1}).to_delayed().ravel())
        else:
            raise InputError(
                "dimension-mismatch", "a Dask array must have two dimensions"
            )
        parts = [dask.delayed(_matrix)(block) for block in blocks]
        sums = [dask.delayed(_sum)(part, role, weighted) for part in parts]
        while len(sums) > 1:
            merged = map(dask.delayed(_merge), sums[::2], sums[1::2])
            sums = [*merged, *sums[len(sums) // 2 * 2 :]]
        total, lengths = dask.compute(
            sums[0], [dask.delayed(len)(part) for part in parts]
        )
        return cls(parts, np.cumsum([0, *lengths]), total)

    def __len__(self) -> int:
        return int(self.starts[-1])

    def fetch(self, rows: Integers) -> Floats:
        """Return the rows at these positions."""
        distinct, order = np.unique(rows, return_inverse=True)
        groups = np.split(distinct, np.searchsorted(distinct, self.starts[1:-1]))
        wanted = zip(self.parts, groups, self.starts, strict=False)
        pieces = [part[group - start] for part, group, start in wanted if len(group)]
        fetched: Floats = np.concatenate(dask.compute(*pieces or [self.parts[0][:0]]))
        return fetched[order]


def reduce(settings: Settings, X: Any, given: list[Given]) -> Reduced:
    """Sum and subsample the data. This uses up ``weight`` and ``ignore``."""
    _check(settings, given)
    features = _features(settings, X)
    weighted = settings.weight is not None
    columns = features and [*features, *([settings.weight] if weighted else [])]
    unlabeled = _Partitioned.scan(X, columns, UNLABELED, weighted)
    settings.weight, settings.ignore = None, []
    names = features and column_names(X[features])
    width = len(features) if features else X.shape[1]
    limit = min(SUBSAMPLE, max(SUBSAMPLE_CELLS // width, 1000))
    rng = np.random.default_rng(settings.seed)

    def choose(n: int) -> Integers:
        return np.sort(rng.choice(n, min(n, limit), replace=False))

    sums, counts = unlabeled.sums, {"rows": len(unlabeled)}
    pairs: list[Pairs | None] = []
    for kind in given:
        if not kind:
            pairs.append(None)
            continue
        points = kind.points
        if points is None:
            points = unlabeled.fetch(kind.positions(len(unlabeled)).ravel())
        members = _Partitioned.scan(points, features, kind.role)
        sums = _native.merge_sums(sums, members.sums)
        counts[f"{kind.points_name}_pairs"] = len(members) // 2
        if kind.rows is not None and len(unlabeled) <= limit:
            # Every row is at hand, so the verdict can allow for people who recur.
            pairs.append(kind.translate(len(unlabeled), by_id=False))
        else:
            rows = np.add.outer(2 * choose(len(members) // 2), [0, 1]).ravel()
            pairs.append(Table(names, members.fetch(rows)))
    sample, weights = _part_weights(unlabeled.fetch(choose(len(unlabeled))), weighted)
    return Reduced(sums, Table(names, sample), weights, pairs, counts)


def _check(settings: Settings, given: list[Given]) -> None:
    if not _native.can_stream(settings):
        message = 'Dask data need loss="squared", the linear model and its own solver'
        raise InputError("invalid-option", message)
    for name in ("id", "categorical", "missing", "pairs_from", "known"):
        if getattr(settings, name):
            message = (
                f"`{name}` cannot be used with Dask data; prepare the columns first"
            )
            raise InputError("invalid-option", message)
    if settings.weight and any(kind.rows is not None for kind in given):
        message = "with `weight`, Dask data need their pairs as separate points"
        raise InputError("invalid-option", message)


def _features(settings: Settings, X: Any) -> list[Any] | None:
    """Return the columns of a frame to learn from."""
    columns = list(getattr(X, "columns", ()))
    others = [name for name in (*settings.ignore, settings.weight) if name]
    if absent := [name for name in others if name not in columns]:
        message = f"there is no column {absent[0]!r}; name a column of a Dask frame"
        raise InputError("unknown-column", message)
    features = [name for name in columns if name not in others]
    if not features and (columns or X.shape[-1] == 0):
        raise InputError("empty-data", "no column is left to learn from")
    return features or None


def _matrix(block: Any) -> Floats:
    body = as_table(block).body
    if not isinstance(body, np.ndarray):
        message = "Dask data must be numeric; encode categories first, or `ignore` them"
        raise InputError("invalid-data", message)
    return body


def _part_weights(matrix: Floats, weighted: bool) -> tuple[Floats, Floats | None]:
    if not weighted:
        return matrix, None
    return as_floats(matrix[:, :-1], "X"), matrix[:, -1].copy()


def _sum(matrix: Floats, role: int, weighted: bool) -> str:
    rows, weights = _part_weights(matrix, weighted)
    return _native.sum_rows(rows, role, weights)


def _merge(first: str, second: str) -> str:
    return _native.merge_sums(first, second)

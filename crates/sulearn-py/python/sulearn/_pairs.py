"""What is known of the rows besides their features, and its form for the native module."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from sulearn import _edges, _native
from sulearn._errors import InputError
from sulearn._settings import Settings
from sulearn._table import (
    Floats,
    Integers,
    Table,
    as_cells,
    as_floats,
    as_frame,
    as_id,
    as_table,
    computed,
    take,
)

UNLABELED, SIMILAR, DISSIMILAR = 0, 1, -1


@dataclass
class Pairs:
    """Pairs of one kind: the two `ends` that each names in X, or `points` of their own."""

    role: int
    points: Any = None
    ends: Any = None
    weights: Floats | None = None
    shape: tuple[int, ...] | None = None
    """That of an adjacency matrix, whose ends are positions even if there are ids."""

    def __bool__(self) -> bool:
        return self.ends is not None or self.points is not None

    @property
    def name(self) -> str:
        """The argument that gave them."""
        if self.ends is None:
            return "similar" if self.role == SIMILAR else "dissimilar"
        return "pairs" if self.role == SIMILAR else "dissimilar_pairs"

    def are_ids(self, settings: Settings) -> bool:
        return self.ends is not None and self.shape is None and "id" in settings

    def ids(self) -> list[tuple[str, str]]:
        return [(as_id(a), as_id(b)) for a, b in self.ends.tolist()]

    def positions(self, n_rows: int) -> Integers:
        if n_rows == 0:
            raise InputError("empty-data", "X has no rows for the pairs to name")
        if self.shape not in (None, (n_rows, n_rows)):
            raise InputError(
                "dimension-mismatch",
                f"`{self.name}` is an adjacency matrix of the shape {self.shape}, but X "
                f"has {n_rows} rows; to cross-validate, use sulearn.stack",
            )
        if self.ends.dtype.kind not in "iu":
            for end in self.ends.flat:
                position(end, self.name)
        outside = self.ends[(self.ends < 0) | (self.ends >= n_rows)]
        if outside.size:
            raise InputError(
                "id-out-of-range",
                f"`{self.name}` names position {outside[0]}, but X has {n_rows} "
                "rows, counted from 0; to name rows by id, set `id`, and to "
                "cross-validate, use sulearn.stack",
            )
        return np.ascontiguousarray(self.ends, dtype=np.intp)

    def native(self, n_rows: int, settings: Settings) -> object:
        if self.ends is None:
            return None if self.points is None else as_table(self.points, self.name)
        return (
            self.ids()
            if self.are_ids(settings)
            else self.positions(n_rows).view(np.uintp)
        )


def read_pairs(
    pairs: Any = None,
    similar: Any = None,
    dissimilar_pairs: Any = None,
    dissimilar: Any = None,
    weight: Any = None,
) -> list[Pairs]:
    """Return the similar and the dissimilar pairs, with any column or attribute `weight`."""
    kinds = [Pairs(SIMILAR, similar), Pairs(DISSIMILAR, dissimilar)]
    listed = {"pairs": pairs, "dissimilar_pairs": dissimilar_pairs}
    for kind, (name, rows) in zip(kinds, listed.items(), strict=True):
        if rows is None:
            continue
        if kind:
            raise InputError(
                "invalid-option", f"give `{name}` or `{kind.name}`, not both"
            )
        rows = list(rows) if isinstance(rows, Iterator) else as_frame(computed(rows))
        if _edges.is_adjacency(rows, weight):
            kind.shape = np.shape(rows)
            kind.ends, weights = _edges.from_adjacency(rows, name)
        elif hasattr(rows, "edges") and hasattr(rows, "nodes"):
            kind.ends, weights = _edges.from_graph(rows, name, weight)
        else:
            kind.ends, weights = _edges.from_list(rows, name, weight)
        kind.weights = None if weight is None else weights
    return kinds


@dataclass
class Supervision:
    """The arguments of `fit` besides X."""

    pairs: list[Pairs]
    groups: Any = None
    known_classes: Any = None
    sample_weight: Floats | None = None
    subsample: _native.Subsample | None = None
    """Which rows of a Dask table X is, for the likelihood."""
    sums: str | None = None
    """Those of the whole of such a table, for the squared loss."""
    counts: dict[str, int] = field(default_factory=dict)
    """The report's counts of what was summed."""

    @property
    def members(self) -> list[Any]:
        """The pairs that are points of their own, the similar ones first."""
        return [kind.points for kind in self.pairs if kind.points is not None]

    def weigh_pairs(self, column: object, values: object) -> None:
        """Add weights for the similar pairs, or check that a `column` has given some."""
        if column is not None and values is not None:
            message = "give `pair_weight` to the estimator or to fit, not both"
            raise InputError("invalid-option", message)
        if values is not None:
            self.pairs[0].weights = as_floats(values, "pair_weight", ndim=1)
        elif column is None:
            return
        if all(kind.ends is None or kind.weights is None for kind in self.pairs):
            message = "`pair_weight` goes with `pairs`, and there are none"
            raise InputError("invalid-option", message)

    def native(self, table: Table, settings: Settings) -> dict[str, Any]:
        inputs = vars(self) | {
            "table": table,
            "pairs": [kind.native(table.shape[0], settings) for kind in self.pairs],
            "pair_weights": [kind.weights for kind in self.pairs],
        }
        for key, column in (("groups", "group"), ("known_classes", "known_column")):
            if inputs[key] is not None:
                if column in settings:
                    raise InputError(
                        "invalid-option", f"give `{key}` or `{column}`, not both"
                    )
                inputs[key] = as_cells(inputs[key], key)
        return inputs


def position(value: object, name: str) -> int:
    """Return a row's position. Anything but an integer is refused, not guessed at."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(
            "invalid-pairs",
            f"`{name}` holds {value!r}, but positions are integers from 0; to name "
            "rows by id, set `id` to the column of ids",
        )
    return int(value)


@dataclass
class Roles:
    """What y says of each row: whether it is unlabeled, or which pair it is in."""

    role: Integers
    pair: Integers | None
    """None if y has only the roles, as in the authors' code."""

    @classmethod
    def parse(cls, y: Any, n_rows: int) -> "Roles":
        if y is None:
            raise InputError("invalid-y", "y is needed here; sulearn.stack makes it")
        y = np.asarray(y)
        if y.shape not in ((n_rows,), (n_rows, 1), (n_rows, 2)):
            message = f"y has the shape {y.shape}, but X has {n_rows} rows"
            hint = "; pairs go by keyword, as fit(X, pairs=...)" if y.ndim == 2 else ""
            raise InputError("dimension-mismatch", message + hint)
        stacked = y.shape == (n_rows, 2) and y.dtype.kind == "i"
        role = _decoded(y) if stacked else y.ravel()
        allowed = {UNLABELED, SIMILAR, DISSIMILAR} if stacked else {UNLABELED, SIMILAR}
        others = set(role.tolist()) - allowed
        if others or len(role) != n_rows:
            found = min(map(repr, others), default="two columns")
            raise InputError(
                "invalid-y",
                f"y holds {found}, but takes no class labels: it is 1 for members of "
                "similar pairs and 0 for unlabeled points, or comes from sulearn.stack",
            )
        return cls(role.astype(np.intp), y[:, 1].astype(np.intp) if stacked else None)

    def rows(self, role: int) -> Integers:
        """Return the rows of one role, with each pair's members side by side."""
        rows = np.flatnonzero(self.role == role)
        if self.pair is None or role == UNLABELED:
            return rows
        if (np.unique(self.pair[rows], return_counts=True)[1] != 2).any():
            message = "a pair in y lacks a member or has too many; split with sulearn.PairKFold"
            raise InputError("invalid-y", message)
        return rows[np.argsort(self.pair[rows], kind="stable")]

    def split(self, X: Any, prior_given: bool) -> tuple[Any, list[Pairs]]:
        """Return the unlabeled rows of X, and its pairs as separate points."""
        similar, dissimilar = self.rows(SIMILAR), self.rows(DISSIMILAR)
        if len(similar) % 2:
            if not prior_given:
                message = "y marks an odd number of pair members, so give the prior"
                raise InputError("dimension-mismatch", message)
            # The risk needs only the members' mean, which counting each twice keeps.
            similar = similar.repeat(2)
        given = [
            Pairs(role, take(X, rows) if len(rows) else None)
            for role, rows in ((SIMILAR, similar), (DISSIMILAR, dissimilar))
        ]
        return take(X, self.rows(UNLABELED)), given


def _decoded(y: Integers) -> Integers:
    """Return the roles in a stacked y, also after cross_val_predict has renumbered it.

    That numbers each column's values from 0. The unlabeled rows then have pair 0, and
    role 1 if dissimilar members come before them.
    """
    role, is_first = y[:, 0], y[:, 1] == 0
    is_renumbered = y.size > 0 and y.min() == 0 and ((role == 1) == is_first).all()
    # Two such rows, with no role 2, may be the one similar pair of a y made by hand.
    if is_renumbered and (role.max() == 2 or is_first.sum() > 2):
        return role - 1
    return role

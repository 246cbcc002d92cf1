"""The forms that pairs come in."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sulearn import _edges
from sulearn._errors import InputError
from sulearn._table import (
    Cells,
    Floats,
    Integers,
    Table,
    as_cells,
    as_floats,
    as_frame,
    as_id,
    as_table,
    take,
)

if TYPE_CHECKING:
    from sulearn._settings import Settings

Pairs = NDArray[np.uintp] | list[tuple[str, str]] | Table
UNLABELED, SIMILAR, DISSIMILAR = 0, 1, -1


@dataclass
class Given:
    """Pairs of one kind, as the caller gave them: named rows, or separate points."""

    role: int
    rows: Any
    points: Any
    weight: Any = None
    """The column of a list, or the attribute of a graph, that holds the weights."""
    values: Floats | None = None
    """The weights themselves."""

    def __post_init__(self) -> None:
        if self.rows is not None and self.points is not None:
            message = f"give `{self.rows_name}` or `{self.points_name}`, not both"
            raise InputError("invalid-option", message)
        if isinstance(self.rows, Iterator):
            self.rows = list(self.rows)

    def __bool__(self) -> bool:
        return self.rows is not None or self.points is not None

    @property
    def rows_name(self) -> str:
        return "pairs" if self.role == SIMILAR else "dissimilar_pairs"

    @property
    def points_name(self) -> str:
        return "similar" if self.role == SIMILAR else "dissimilar"

    def translate(self, n_rows: int, by_id: bool) -> Pairs | None:
        if self.points is not None:
            return as_table(self.points, self.points_name)
        if self.rows is None:
            return None
        if by_id and not _edges.is_adjacency(self.rows, n_rows):
            return self.ids()
        return self.positions(n_rows).astype(np.uintp)

    def weights(self, n_rows: int) -> Floats | None:
        """Return a weight for each pair of `translate`, or NaN where it has none."""
        if self.rows is None or self.weight is None:
            return self.values
        if _edges.is_adjacency(self.rows, n_rows):
            return _edges.from_adjacency(self.rows, n_rows, self.rows_name)[1]
        return self._split()[1]

    def ids(self) -> list[tuple[str, str]]:
        return [(as_id(a), as_id(b)) for a, b in self._split()[0].tolist()]

    def positions(self, n_rows: int) -> Integers:
        if n_rows == 0:
            raise InputError("empty-data", "X has no rows for the pairs to name")
        if _edges.is_adjacency(self.rows, n_rows):
            cells = _edges.from_adjacency(self.rows, n_rows, self.rows_name)[0]
        else:
            cells = self._split()[0]
        if cells.dtype.kind not in "iu":
            for cell in cells.flat:
                position(cell, self.rows_name)
        outside = cells[(cells < 0) | (cells >= n_rows)]
        if outside.size:
            raise InputError(
                "id-out-of-range",
                f"`{self.rows_name}` names position {outside[0]}, but X has {n_rows} "
                "rows, counted from 0; to name rows by id, set `id`, and to "
                "cross-validate, use sulearn.stack",
            )
        return np.ascontiguousarray(cells, dtype=np.intp)

    def _split(self) -> tuple[NDArray[Any], Floats | None]:
        """Return the two ends of each pair, and any weights."""
        rows, weights = as_frame(self.rows), None
        if _edges.is_graph(rows):
            return _edges.from_graph(rows, self.rows_name, self.weight)
        if self.weight is not None:
            rows, weights = _edges.without_weights(rows, self.weight)
        if weights is None and (edges := _edges.from_index(rows)) is not None:
            rows = edges
        elif hasattr(rows, "iter_rows"):
            rows = rows.rows()
        elif hasattr(rows, "iloc"):
            rows = rows.astype(object)
        elif not hasattr(rows, "__array__") and hasattr(rows, "__iter__"):
            rows = list(rows)
        cells = np.asarray(rows, dtype=None if hasattr(rows, "__array__") else object)
        if cells.size and (cells.ndim != 2 or cells.shape[1] != 2):
            raise InputError(
                "invalid-pairs",
                f"`{self.rows_name}` must be a graph, or have the shape (n, 2) or "
                f"(2, n), not {cells.shape}; "
                f"pair members that are points of their own go in `{self.points_name}`",
            )
        return cells.reshape(-1, 2), weights


@dataclass
class Links:
    """What ties rows to one another or to a class, as the native module takes it."""

    similar: Pairs | None = None
    dissimilar: Pairs | None = None
    groups: Cells | None = None
    known_classes: Cells | None = None
    weights: tuple[Floats | None, ...] = (None, None)


@dataclass
class Supervision:
    """The same, as the caller gave it."""

    pairs: list[Given]
    groups: Any = None
    known_classes: Any = None

    @classmethod
    def of(
        cls,
        pairs: Any = None,
        similar: Any = None,
        dissimilar_pairs: Any = None,
        dissimilar: Any = None,
        groups: Any = None,
        known_classes: Any = None,
    ) -> "Supervision":
        alike = Given(SIMILAR, pairs, similar)
        apart = Given(DISSIMILAR, dissimilar_pairs, dissimilar)
        return cls([alike, apart], groups, known_classes)

    def __bool__(self) -> bool:
        return any(self.pairs) or self.groups is not None

    @property
    def members(self) -> list[Any]:
        """The pairs that are points of their own, the similar ones first."""
        return [kind.points for kind in self.pairs if kind.points is not None]

    def check(self, settings: "Settings") -> None:
        """Refuse what is given both as values and as a column."""
        for values, column in (("groups", "group"), ("known_classes", "known_column")):
            if getattr(self, values) is not None and getattr(settings, column):
                message = f"give `{values}` or `{column}`, not both"
                raise InputError("invalid-option", message)

    def weighted(self, name: object, values: object) -> "Supervision":
        """Add the pairs' weights: by their name, or as values for the similar pairs."""
        if name is not None and values is not None:
            message = "give `pair_weight` to the estimator or to fit, not both"
            raise InputError("invalid-option", message)
        similar, dissimilar = self.pairs
        is_named = name is not None and dissimilar.rows is None
        if similar.rows is None and (is_named or values is not None):
            message = "`pair_weight` goes with `pairs`, and there are none"
            raise InputError("invalid-option", message)
        if values is not None:
            weights = as_floats(values, "pair_weight", matrix=False)
            similar = replace(similar, values=weights)
        pairs = [replace(kind, weight=name) for kind in (similar, dissimilar)]
        return replace(self, pairs=pairs)

    def translate(self, n_rows: int, by_id: bool) -> Links:
        similar, dissimilar = (kind.translate(n_rows, by_id) for kind in self.pairs)
        groups = as_cells(self.groups, "groups")
        known = as_cells(self.known_classes, "known_classes")
        weights = tuple(kind.weights(n_rows) for kind in self.pairs)
        return Links(similar, dissimilar, groups, known, weights)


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

    def split(self, X: Any, prior_given: bool) -> tuple[Any, list[Given]]:
        """Return the unlabeled rows of X, and its pairs as separate points."""
        similar, dissimilar = self.rows(SIMILAR), self.rows(DISSIMILAR)
        if len(similar) % 2:
            if not prior_given:
                message = "y marks an odd number of pair members, so give the prior"
                raise InputError("dimension-mismatch", message)
            # The risk needs only the members' mean, which counting each twice keeps.
            similar = similar.repeat(2)
        members = {SIMILAR: similar, DISSIMILAR: dissimilar}
        given = [
            Given(role, None, take(X, rows) if len(rows) else None)
            for role, rows in members.items()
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

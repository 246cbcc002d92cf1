"""Fitting Dask arrays and frames, of which only a bounded part is fetched.

The likelihood needs the rows that pairs name, and a sample of the rest. The squared
loss merges the library's sums across partitions, and chooses the prior and λ and gives
its verdict on a random subsample.
"""

import unicodedata
from dataclasses import replace
from typing import Any

import dask
import numpy as np

from sulearn import _native
from sulearn._base import Inputs
from sulearn._edges import is_adjacency
from sulearn._errors import InputError
from sulearn._pairs import UNLABELED, Given, Links, Pairs, Supervision
from sulearn._partitions import Partitions
from sulearn._settings import Settings
from sulearn._table import (
    Floats,
    Integers,
    Table,
    as_cells,
    as_floats,
    as_table,
    column_names,
    column_of,
    is_dask,
    take_columns,
)

SUBSAMPLE = 20_000
"""The most unlabeled rows, and the most pairs of each kind, that go with sums."""
SUBSAMPLE_CELLS = 1 << 22
"""Fewer are fetched of wide data, to hold about this many numbers."""
NEED_ROWS = (
    "id categorical missing pairs_from known known_column group control by strata cluster"
).split()
"""The parameters that sums cannot honour."""


def reduce(
    X: Any, given: Supervision, settings: Settings, weights: Floats | None
) -> Inputs:
    """Return all that a fit needs of the data, and suit the settings to that."""
    pairs = [replace(kind, rows=_computed(kind.rows)) for kind in given.pairs]
    given = Supervision(pairs, _computed(given.groups), _computed(given.known_classes))
    if not _native.is_unbiased(settings):
        return _sample(X, given, settings, weights)
    _check(settings, given, weights)
    return _sum_up(X, given, settings)


def _computed(values: Any) -> Any:
    return values.compute() if is_dask(values) else values


def _per_row(given: Supervision, weights: Floats | None) -> dict[str, Any]:
    """Return the arguments of `fit` that were given a value for each row."""
    keys = ("groups", "known_classes", "sample_weight")
    values = zip(keys, (given.groups, given.known_classes, weights), strict=True)
    return {key: np.asarray(own, object) for key, own in values if own is not None}


def _sample(
    X: Any, given: Supervision, settings: Settings, weights: Floats | None
) -> Inputs:
    values = _per_row(given, weights)
    # An adjacency matrix is by position even with ids, and so is anything square.
    listed = [kind for kind in given.pairs if kind.rows is not None]
    placed = [
        kind
        for kind in listed
        if settings.id is None
        or is_adjacency(kind.rows, getattr(kind.rows, "shape", (0,))[0])
    ]
    known_places = [row for row, _ in settings.known if isinstance(row, int)]
    by_position = bool(values or placed or known_places)

    def columns(*keys: str) -> list[int]:
        """Return the places of the columns that these parameters name."""
        named = settings.no_features()
        return [column_of(X, name, key) for key, name in named if key in keys]

    tying = columns("group", "known_column", "pairs_from")
    partners = columns("pairs_from")
    parts, tied = Partitions.scan(
        X,
        "X",
        by_position,
        lambda parts: [dask.delayed(_tied)(part, tying, partners) for part in parts],
    )
    named = [start + rows for start, (rows, _) in zip(parts.starts, tied, strict=False)]
    positions = {kind.role: kind.positions(len(parts)) for kind in placed}
    named += [own.ravel() for own in positions.values()]
    if known_places and max(known_places) >= len(parts):
        message = f"`known` names position {max(known_places)} of {len(parts)} rows"
        raise InputError("id-out-of-range", message)
    named.append(np.array(known_places, dtype=np.intp))
    for key, own in values.items():
        if own.shape != (len(parts),):
            message = f"`{key}` has the shape {own.shape}, but X has {len(parts)} rows"
            raise InputError("dimension-mismatch", message)
        if key != "sample_weight":
            named.append(_present(as_cells(own, key)))
    if settings.id is not None:
        ids = {row for row, _ in settings.known}.union(*(ids for _, ids in tied))
        for kind in listed:
            if kind.role not in positions:
                ids.update(end for pair in kind.ids() for end in pair)
        keys = dask.delayed(frozenset(map(_key, ids)), traverse=False)
        found = [
            dask.delayed(_with_ids)(part, columns("id")[0], keys)
            for part in parts.parts
        ]
        named += map(np.add, parts.starts[:-1], dask.compute(*found))

    width = len(column_names(X) or ()) or X.shape[1]
    subsample = _native.Subsample(
        len(parts), width, np.concatenate(named).astype(np.uintp), settings.seed
    )
    rows = subsample.positions().astype(np.intp)
    settings.known = [
        (int(rows.searchsorted(row)) if isinstance(row, int) else row, name)
        for row, name in settings.known
    ]
    values = {key: own[rows] for key, own in values.items()}
    pairs = [
        replace(
            kind,
            rows=None if kind.role in positions else kind.rows,
            points=_members(kind),
        )
        for kind in given.pairs
    ]
    fetched = Supervision(pairs, values.get("groups"), values.get("known_classes"))
    weights = None if weights is None else weights[rows]
    inputs = Inputs.read(parts.fetch(rows), fetched, settings, weights)
    for kind in placed:
        moved = rows.searchsorted(positions[kind.role]).astype(np.uintp)
        setattr(inputs.links, kind.points_name, moved)
    inputs.links.weights = tuple(kind.weights(len(parts)) for kind in given.pairs)
    return replace(inputs, subsample=subsample)


def _members(kind: Given) -> Any:
    if not is_dask(kind.points):
        return kind.points
    parts, _ = Partitions.scan(kind.points, f"`{kind.points_name}`", by_position=True)
    return parts.fetch(np.arange(len(parts)))


def _cells(part: Any, column: int) -> Any:
    own = take_columns(part, [column])
    return as_cells(own.iloc[:, 0] if hasattr(own, "iloc") else own.ravel(), "X")


def _present(cells: Any) -> Integers:
    return np.flatnonzero(
        [cell is not None and cell != "" and cell == cell for cell in cells]
    )


def _tied(
    part: Any, tying: list[int], partners: list[int]
) -> tuple[Integers, set[Any]]:
    """Return the rows that fill any of the `tying` columns, and the ids of partners."""
    rows = [np.empty(0, np.intp)]
    ids: set[Any] = set()
    for column in tying:
        cells = _cells(part, column)
        rows.append(_present(cells))
        if column in partners:
            ids.update(cells[at] for at in rows[-1])
    return np.unique(np.concatenate(rows)), ids


def _with_ids(part: Any, column: int, keys: frozenset[str | float]) -> Integers:
    return np.flatnonzero([_key(cell) in keys for cell in _cells(part, column)])


def _key(value: Any) -> str | float:
    """Return what all spellings of an id have in common. The library tells them apart."""
    try:
        # NaN equals nothing, not even the id "Nan".
        return "nan" if np.isnan(float(value)) else float(value)
    except (TypeError, ValueError):
        return "".join(unicodedata.normalize("NFKC", str(value)).casefold().split())


def _sum_up(X: Any, given: Supervision, settings: Settings) -> Inputs:
    features = _features(settings, X)
    weighted = settings.weight is not None
    columns = features and [*features, *([settings.weight] if weighted else [])]
    by_position = any(kind.rows is not None for kind in given.pairs)
    unlabeled, sums = _summed(X, "X", columns, UNLABELED, by_position, weighted)
    settings.weight, settings.ignore = None, []
    names = features and column_names(X[features])
    width = len(features) if features else X.shape[1]
    limit = min(SUBSAMPLE, max(SUBSAMPLE_CELLS // width, 1000))

    def choose(n: int, role: int) -> Integers:
        seed = (settings.seed + role) % 2**64
        return _native.sample_rows(n, limit, seed).astype(np.intp)

    counts = {"rows": len(unlabeled)}
    pairs: list[Pairs | None] = []
    for kind in given.pairs:
        if not kind:
            pairs.append(None)
            continue
        points = kind.points
        if points is None:
            points = unlabeled.fetch(kind.positions(len(unlabeled)).ravel())
        members, more = _summed(points, f"`{kind.points_name}`", features, kind.role)
        sums = _native.merge_sums(sums, more)
        counts[f"{kind.points_name}_pairs"] = len(members) // 2
        if kind.rows is not None and len(unlabeled) <= limit:
            # Every row is at hand, so the verdict can allow for people who recur.
            pairs.append(kind.translate(len(unlabeled), by_id=False))
        else:
            chosen = choose(len(members) // 2, kind.role)
            rows = np.add.outer(2 * chosen, [0, 1]).ravel()
            pairs.append(Table(names, _matrix(members.fetch(rows))))
    fetched = unlabeled.fetch(choose(len(unlabeled), UNLABELED))
    sample, weights = _part_weights(fetched, weighted)
    links = Links(pairs[0], pairs[1])
    return Inputs(Table(names, sample), links, weights, sums, counts=counts)


def _summed(
    X: Any,
    name: str,
    columns: list[Any] | None,
    role: int,
    by_position: bool = True,
    weighted: bool = False,
) -> tuple[Partitions, str]:
    if columns is not None and hasattr(X, "columns"):
        if absent := [name for name in columns if name not in list(X.columns)]:
            raise InputError("missing-column", f"there is no column {absent[0]!r}")
        X = X[columns]

    def total(parts: list[Any]) -> Any:
        sums = [dask.delayed(_sum)(part, role, weighted) for part in parts]
        while len(sums) > 1:
            merged = map(dask.delayed(_native.merge_sums), sums[::2], sums[1::2])
            sums = [*merged, *sums[len(sums) // 2 * 2 :]]
        return sums[0]

    return Partitions.scan(X, name, by_position, total)


def _check(settings: Settings, given: Supervision, weights: Floats | None) -> None:
    if not _native.can_stream(settings):
        message = (
            'on Dask data the unbiased estimator needs loss="squared", the linear '
            "model and its own solver"
        )
        raise InputError("invalid-option", message)
    is_open = settings.control in (["auto"], ["none"])
    names = [name for name in NEED_ROWS if getattr(settings, name)]
    names = [name for name in names if not (name == "control" and is_open)]
    if names := names + list(_per_row(given, weights)):
        message = (
            f"`{names[0]}` cannot go with the squared loss on Dask data; use the "
            "default estimator, or prepare the columns first"
        )
        raise InputError("invalid-option", message)
    if settings.weight and any(kind.rows is not None for kind in given.pairs):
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
        message = (
            "the squared loss needs Dask data to be dense numbers; use the default "
            "estimator, or encode categories first, or `ignore` them"
        )
        raise InputError("invalid-data", message)
    return body


def _part_weights(block: Any, weighted: bool) -> tuple[Floats, Floats | None]:
    matrix = _matrix(block)
    if not weighted:
        return matrix, None
    return as_floats(matrix[:, :-1], "X"), matrix[:, -1].copy()


def _sum(block: Any, role: int, weighted: bool) -> str:
    rows, weights = _part_weights(block, weighted)
    return _native.sum_rows(rows, role, weights)

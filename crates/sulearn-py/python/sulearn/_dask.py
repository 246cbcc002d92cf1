"""Fitting Dask arrays and frames, of which only a bounded part is fetched.

The likelihood needs the rows that pairs name, and a sample of the rest. The squared
loss merges the library's sums across partitions, and chooses the prior and λ and gives
its verdict on a random subsample.
"""

import json
import unicodedata
from dataclasses import replace
from typing import Any

import dask
import numpy as np

from sulearn import _native
from sulearn._errors import InputError
from sulearn._pairs import UNLABELED, Pairs, Supervision
from sulearn._partitions import Partitions
from sulearn._settings import Settings, no_features
from sulearn._table import (
    Integers,
    as_cells,
    as_floats,
    as_table,
    column_at,
    column_names,
    column_of,
    computed,
    is_dask,
    untyped,
)

SUBSAMPLE = 20_000
"""The most unlabeled rows, and the most pairs of each kind, that go with sums."""
SUBSAMPLE_CELLS = 1 << 22
"""Fewer are fetched of wide data, to hold about this many numbers."""
NEED_ROWS = "id categorical missing pairs_from known known_column group control by strata cluster"
"""The parameters that sums cannot honour."""


def reduce(X: Any, given: Supervision, settings: Settings) -> tuple[Any, Supervision]:
    """Return all that a fit needs of the data, and suit the settings to that."""
    keys = ("groups", "known_classes", "sample_weight")
    values = {key: computed(getattr(given, key)) for key in keys}
    values = {key: own for key, own in values.items() if own is not None}
    if not _native.is_unbiased(json.dumps(settings)):
        return _sample(X, given.pairs, values, settings)
    _check(settings, given.pairs, list(values))
    return _sum_up(X, given.pairs, settings)


def _sample(
    X: Any, pairs: list[Pairs], values: dict[str, Any], settings: Settings
) -> tuple[Any, Supervision]:
    """Fetch the rows that anything names, and a sample. `values` have one for each row."""
    by_id = [kind for kind in pairs if kind.are_ids(settings)]
    placed = [k for k in pairs if k.ends is not None and not k.are_ids(settings)]
    known = [row for row, _ in settings["known"]]
    known_places = [] if "id" in settings else known

    def columns(*keys: str) -> list[int]:
        """Return the places of the columns that these parameters name."""
        named = no_features(settings)
        return [column_of(X, name, key) for key, name in named if key in keys]

    tying = columns("group", "known_column", "pairs_from"), columns("pairs_from")
    parts, tied = Partitions.scan(
        X,
        "X",
        bool(values or placed or known_places),
        lambda parts: [dask.delayed(_tied)(part, *tying) for part in parts],
    )
    named = [start + rows for start, (rows, _) in zip(parts.starts, tied, strict=False)]
    named += [kind.positions(len(parts)).ravel() for kind in placed]
    if known_places and max(known_places) >= len(parts):
        message = f"`known` names position {max(known_places)} of {len(parts)} rows"
        raise InputError("id-out-of-range", message)
    named.append(np.array(known_places, dtype=np.intp))
    for key, own in values.items():
        if np.shape(own) != (len(parts),):
            message = (
                f"`{key}` has the shape {np.shape(own)}, not ({len(parts)},) as X needs"
            )
            raise InputError("dimension-mismatch", message)
        if key != "sample_weight":
            values[key] = np.asarray(own, object)
            named.append(_present(untyped(as_cells(values[key], key))))
    if "id" in settings:
        ids = set(known).union(*(ids for _, ids in tied))
        ids.update(end for kind in by_id for pair in kind.ids() for end in pair)
        keys = dask.delayed(frozenset(map(_key, ids)), traverse=False)
        found = [dask.delayed(_with_ids)(p, *columns("id"), keys) for p in parts.parts]
        named += map(np.add, parts.starts[:-1], dask.compute(*found))

    width = len(column_names(X) or ()) or X.shape[1]
    wanted = np.concatenate(named).astype(np.uintp)
    subsample = _native.Subsample(len(parts), width, wanted, settings["seed"])
    rows = subsample.positions().astype(np.intp)
    if known_places:
        moved = rows.searchsorted(known_places).tolist()
        settings["known"] = [
            (at, name) for at, (_, name) in zip(moved, settings["known"], strict=True)
        ]
    for kind in placed:
        kind.ends = rows.searchsorted(kind.positions(len(parts)))
        kind.shape = (len(rows), len(rows))
    for kind in pairs:
        if is_dask(kind.points):
            members, _ = Partitions.scan(kind.points, f"`{kind.name}`", True)
            kind.points = members.fetch(np.arange(len(members)))
    values = {key: own[rows] for key, own in values.items()}
    return parts.fetch(rows), Supervision(pairs, subsample=subsample, **values)


def _cells(part: Any, column: int) -> Any:
    return untyped(as_cells(column_at(part, column), "X"))


def _present(cells: Any) -> Integers:
    return np.flatnonzero([cell not in (None, "") and cell == cell for cell in cells])


def _tied(part: Any, tying: list[int], partners: list[int]) -> tuple[Any, set[Any]]:
    """Return the rows that fill any of the `tying` columns, and the ids of partners."""
    cells = {column: _cells(part, column) for column in tying}
    rows = {column: _present(own) for column, own in cells.items()}
    ids = {cells[column][at] for column in partners for at in rows[column]}
    return np.unique(np.concatenate([np.empty(0, np.intp), *rows.values()])), ids


def _with_ids(part: Any, column: int, keys: frozenset[str | float]) -> Integers:
    return np.flatnonzero([_key(cell) in keys for cell in _cells(part, column)])


def _key(value: Any) -> str | float:
    """Return what all spellings of an id have in common. The library tells them apart."""
    try:
        # NaN equals nothing, not even the id "Nan".
        return "nan" if np.isnan(float(value)) else float(value)
    except (TypeError, ValueError):
        return "".join(unicodedata.normalize("NFKC", str(value)).casefold().split())


def _sum_up(X: Any, pairs: list[Pairs], settings: Settings) -> tuple[Any, Supervision]:
    """Sum all the rows and pairs, and fetch a sample of each."""
    weight = settings.pop("weight", None)
    features = _features(X, [*settings.pop("ignore"), *filter(None, [weight])])
    by_position = any(kind.ends is not None for kind in pairs)
    unlabeled, sums = _summed(X, "X", features, UNLABELED, by_position, weight)
    limit = min(SUBSAMPLE, max(SUBSAMPLE_CELLS // (len(features) or X.shape[1]), 1000))
    rng = np.random.default_rng(settings["seed"])

    def choose(n: int) -> Integers:
        return np.sort(rng.choice(n, min(n, limit), replace=False))

    given = Supervision(pairs, counts={"rows": len(unlabeled)})
    for kind in filter(None, pairs):
        points = kind.points
        if points is None:
            points = unlabeled.fetch(kind.positions(len(unlabeled)).ravel())
        members, more = _summed(points, f"`{kind.name}`", features, kind.role)
        sums = _native.merge_sums(sums, more)
        count = "similar_pairs" if kind is pairs[0] else "dissimilar_pairs"
        given.counts[count] = len(members) // 2
        # While every row is at hand, the verdict can allow for people who recur.
        if kind.ends is None or len(unlabeled) > limit:
            rows = np.add.outer(2 * choose(len(members) // 2), [0, 1]).ravel()
            kind.ends, kind.points = None, members.fetch(rows)
    sample = unlabeled.fetch(choose(len(unlabeled)))
    if weight:
        given.sample_weight = as_floats(sample[weight], "weight", ndim=1)
        sample = sample[features]
    return sample, replace(given, sums=sums)


def _summed(
    X: Any,
    name: str,
    features: list[Any],
    role: int,
    by_position: bool = True,
    weight: str | None = None,
) -> tuple[Partitions, str]:
    if features and hasattr(X, "columns"):
        if absent := [name for name in features if name not in list(X.columns)]:
            raise InputError("missing-column", f"there is no column {absent[0]!r}")
        X = X[[*features, weight] if weight else features]

    def total(parts: list[Any]) -> Any:
        sums = [dask.delayed(_sum)(part, role, bool(weight)) for part in parts]
        while len(sums) > 1:
            merged = map(dask.delayed(_native.merge_sums), sums[::2], sums[1::2])
            sums = [*merged, *sums[len(sums) // 2 * 2 :]]
        return sums[0]

    return Partitions.scan(X, name, by_position, total)


def _sum(block: Any, role: int, ends_in_weights: bool) -> str:
    rows = as_table(block).body
    if not isinstance(rows, np.ndarray):
        raise InputError(
            "invalid-data",
            "the squared loss needs Dask data to be dense numbers; use the default "
            "estimator, or encode categories first, or `ignore` them",
        )
    if ends_in_weights:
        return _native.sum_rows(as_floats(rows[:, :-1], "X"), role, rows[:, -1].copy())
    return _native.sum_rows(rows, role, None)


def _check(settings: Settings, pairs: list[Pairs], arguments: list[str]) -> None:
    """Refuse the parameters, and the `arguments` of `fit`, that sums cannot honour."""
    is_open = settings["control"] in (["auto"], ["none"])
    names = [key for key in NEED_ROWS.split() if settings.get(key)]
    names = [key for key in names if not (key == "control" and is_open)] + arguments
    if not _native.can_stream(json.dumps(settings)):
        fault = 'needs loss="squared", the linear model and its own solver'
    elif names:
        fault = f"takes no `{names[0]}`; use the default one, or prepare the columns"
    elif "weight" in settings and any(kind.ends is not None for kind in pairs):
        fault = "needs its pairs as separate points, if there is a `weight`"
    else:
        return
    raise InputError("invalid-option", f"on Dask data the unbiased estimator {fault}")


def _features(X: Any, others: list[str]) -> list[Any]:
    """Return the columns of a frame to learn from. An array has none."""
    columns = list(getattr(X, "columns", ()))
    if absent := [name for name in others if name not in columns]:
        message = f"there is no column {absent[0]!r}; name a column of a Dask frame"
        raise InputError("unknown-column", message)
    features = [name for name in columns if name not in others]
    if not features and (columns or X.shape[-1] == 0):
        raise InputError("empty-data", "no column is left to learn from")
    return features

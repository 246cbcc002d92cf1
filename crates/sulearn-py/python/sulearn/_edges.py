"""Pairs of rows in any form: a list, an edge index, networkx or an adjacency matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sulearn._errors import InputError
from sulearn._table import Floats, as_floats, column_names, column_of, take_columns

SIGNS = ("weight", "sign", "rating", "value")
"""The attributes in which a signed graph marks its negative edges."""

Edges = tuple[NDArray[Any], Floats | None]
"""The two ends of each pair, and any weights, with NaN where a pair has none."""


def is_adjacency(pairs: Any, weight: Any) -> bool:
    if not isinstance(pairs, np.ndarray) or pairs.dtype.kind not in "biuf":
        return bool(sparse.issparse(pairs))
    # A list of two pairs is square too, and so is one of three with their weights.
    is_square = pairs.shape[:1] == pairs.shape[1:]
    return is_square and pairs.size > (4 if weight is None else 9)


def from_adjacency(matrix: Any, name: str) -> Edges:
    entries = sparse.coo_array(matrix, copy=True)
    entries.sum_duplicates()
    if not (entries.data >= 0).all():
        raise InputError(
            "invalid-pairs",
            f"`{name}` is an adjacency matrix with negative or missing entries; give "
            "`pairs=A > 0` and `dissimilar_pairs=A < 0` if the signs mean that",
        )
    entries.eliminate_zeros()
    return _once(np.column_stack([entries.row, entries.col]), entries.data)


def from_graph(graph: Any, name: str, weight: Any) -> Edges:
    listed = list(graph.edges(data=True))
    negative = {
        any(str(own.get(key, "")).startswith("-") for key in SIGNS)
        for *_, own in listed
    }
    if True in negative and (name == "pairs" or False in negative):
        raise InputError(
            "invalid-pairs",
            f"`{name}` is a signed graph, with negative edges; give its positive edges "
            "as `pairs`, and the others as `dissimilar_pairs` if their ends differ in class",
        )
    if weight is not None and not any(weight in own for *_, own in listed):
        raise InputError("unknown-column", f"no edge of `{name}` has {weight!r}")
    ends = np.fromiter((end for edge in listed for end in edge[:2]), dtype=object)
    return _once(ends.reshape(-1, 2), [own.get(weight) for *_, own in listed])


def from_list(pairs: Any, name: str, weight: Any) -> Edges:
    """Read a table of the shape (n, 2), with any column of weights, or (2, n)."""
    weights = None
    if weight is not None:
        pairs, weights = _without_weights(pairs, weight)
    is_frame = hasattr(pairs, "iter_rows") or hasattr(pairs, "iloc")
    if is_frame:
        pairs = pairs.astype(object) if hasattr(pairs, "iloc") else pairs.rows()
    elif not hasattr(pairs, "__array__") and hasattr(pairs, "__iter__"):
        pairs = list(pairs)
    cells = np.asarray(pairs, dtype=None if hasattr(pairs, "__array__") else object)
    if cells.size == 0 or cells.shape[1:] == (2,):
        return cells.reshape(-1, 2), weights
    if cells.ndim == 2 and len(cells) == 2 and not is_frame:
        return _once(cells.T, None)
    raise InputError(
        "invalid-pairs",
        f"`{name}` must be a graph, or have the shape (n, 2) or (2, n), not "
        f"{cells.shape}; points of their own go in `similar` or `dissimilar`",
    )


def _without_weights(pairs: Any, column: Any) -> tuple[Any, Floats]:
    """Take a column of weights, by its name or its position, out of a list of pairs."""
    table = pairs if column_names(pairs) else np.array(pairs, dtype=object, ndmin=2)
    at = column_of(table, column, "pair_weight") if isinstance(column, str) else column
    if at not in range(table.shape[1]):
        raise InputError("unknown-column", f"the pairs have no column {column!r}")
    weights = as_floats(take_columns(table, [at]), "pair_weight").ravel()
    ends = take_columns(table, [k for k in range(table.shape[1]) if k != at][:2])
    if getattr(pairs, "dtype", np.dtype(int)).kind == "f" and (ends % 1 == 0).all():
        # The weights made floats of the whole array.
        ends = ends.astype(np.int64)
    return ends, weights


def _once(edges: NDArray[Any], weights: Any) -> Edges:
    """Keep the edges that are no loop or repeat. One listed both ways is one pair."""
    codes = edges
    if edges.dtype.kind not in "iu":
        seen: dict[object, int] = {}
        codes = np.array([seen.setdefault(end, len(seen)) for end in edges.flat])
    ends = np.sort(codes.reshape(-1, 2), axis=1)
    order = np.lexsort(ends.T)
    is_first = np.ones(len(order), dtype=bool)
    is_first[1:] = (ends[order[1:]] != ends[order[:-1]]).any(axis=1)
    first = np.sort(order[is_first])
    kept = first[ends[first, 0] != ends[first, 1]]
    return edges[kept], None if weights is None else np.array(weights, np.float64)[kept]

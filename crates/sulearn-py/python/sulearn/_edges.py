"""Pairs as the edges of a graph: an adjacency matrix, networkx, or an edge index."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sulearn._errors import InputError


def is_adjacency(pairs: Any, n_rows: int) -> bool:
    """Tell whether the pairs are a matrix with a row and a column for each row of X."""
    is_square = isinstance(pairs, np.ndarray) and pairs.shape == (n_rows, n_rows)
    return bool(sparse.issparse(pairs)) or (is_square and n_rows > 2)


def from_adjacency(matrix: Any, n_rows: int, name: str) -> NDArray[Any]:
    """Return the positions of the entries that are not 0."""
    if matrix.shape != (n_rows, n_rows):
        raise InputError(
            "dimension-mismatch",
            f"`{name}` is an adjacency matrix of the shape {matrix.shape}, but X has "
            f"{n_rows} rows; to cross-validate, use sulearn.stack",
        )
    entries = sparse.coo_array(matrix, copy=True)
    entries.sum_duplicates()
    if not (entries.data >= 0).all():
        raise InputError(
            "invalid-pairs",
            f"`{name}` is an adjacency matrix with negative or missing entries; give "
            "`pairs=A > 0` and `dissimilar_pairs=A < 0` if the signs mean that",
        )
    return _once(np.column_stack([entries.row, entries.col])[entries.data != 0])


def from_graph(pairs: Any) -> NDArray[Any] | None:
    """Return the edges of a networkx graph or a (2, n) index, if that is what this is."""
    if hasattr(pairs, "edges") and hasattr(pairs, "nodes"):
        ends = [end for edge in pairs.edges() for end in edge]
        return _once(np.fromiter(ends, dtype=object, count=len(ends)).reshape(-1, 2))
    if hasattr(pairs, "columns"):
        return None
    if isinstance(pairs, list | tuple) and len(pairs) == 2:
        pairs = np.array(pairs, dtype=object)
    shape = tuple(getattr(pairs, "shape", ()))
    # Two pairs have the shape (2, 2) too, and are read as rows.
    if len(shape) == 2 and shape[0] == 2 != shape[1]:
        return _once(np.asarray(pairs).T)
    return None


def _once(edges: NDArray[Any]) -> NDArray[Any]:
    """Drop loops and repeats. Graphs list an edge both ways, and it is one pair."""
    if edges.dtype.kind in "iu":
        codes = edges
    else:
        seen: dict[object, int] = {}
        codes = np.array([seen.setdefault(end, len(seen)) for end in edges.flat])
    ends = np.sort(codes.reshape(-1, 2), axis=1)
    order = np.lexsort(ends.T)
    is_first = np.ones(len(order), dtype=bool)
    is_first[1:] = (ends[order[1:]] != ends[order[:-1]]).any(axis=1)
    first = np.sort(order[is_first])
    kept: NDArray[Any] = edges[first[ends[first, 0] != ends[first, 1]]]
    return kept

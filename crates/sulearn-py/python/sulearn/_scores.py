"""Scores, and the pair likelihood of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from sulearn import _native
from sulearn._errors import InputError
from sulearn._table import Floats, Integers, as_cells, as_sparse, as_table, untyped


def log_odds(probabilities: Any) -> Floats:
    """Return the log-odds of the second of two classes, or a logit for each of more."""
    logs: Floats = np.log(np.maximum(np.asarray(probabilities, np.float64), 1e-300))
    return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs


def pairing(
    n_rows: int,
    pairs: Sequence[Integers],
    design: str,
    groups: Any = None,
    controls: Sequence[Any] = (),
) -> _native.Pairing:
    """Read the pairs of so many rows. `groups` has a value a row, and a control is a table."""
    if groups is None and not any(map(len, pairs)):
        raise InputError("empty-data", "there are no pairs")
    columns = [np.arange(1.0, n_rows + 1)[:, None], *map(_control, controls)]
    return _native.Pairing(
        as_sparse(sparse.hstack([sparse.csr_array(column) for column in columns])),
        [column.shape[1] for column in columns[1:]],
        [np.ascontiguousarray(kind, dtype=np.uintp) for kind in pairs],
        [] if groups is None else _codes(untyped(as_cells(groups, "groups"))),
        design,
    )


def _codes(cells: Any) -> list[int | None]:
    """Number the values from 1, but for those that are missing."""
    seen: dict[object, int] = {}
    return [
        None if cell is None or cell != cell else seen.setdefault(cell, len(seen) + 1)
        for cell in cells
    ]


def _control(table: Any) -> Any:
    """Return the features of a table of one column."""
    body = as_table(table.toarray() if sparse.issparse(table) else table).body
    cells = untyped(body[0]) if isinstance(body, list) else np.ravel(body)  # type: ignore[arg-type]
    if isinstance(cells, np.ndarray):
        return np.where(np.isnan(cells), np.nanmean(cells), cells)[:, None]
    levels = [code or 0 for code in _codes(cells)]
    return sparse.csr_array((np.ones(len(levels)), (np.arange(len(levels)), levels)))

"""Scores, and the pair likelihood of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from sulearn import _native
from sulearn._errors import InputError
from sulearn._table import Cells, Floats, Integers, Sparse


def log_odds(probabilities: Any) -> Floats:
    """Return the log-odds of the second of two classes, or a logit for each of more."""
    logs: Floats = np.log(np.maximum(np.asarray(probabilities, np.float64), 1e-300))
    return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs


def pairing(
    n_rows: int,
    pairs: Sequence[Integers],
    design: str,
    groups: Cells | None = None,
    controls: Sequence[Cells] = (),
) -> _native.Pairing:
    """Read the similar and the dissimilar pairs of so many rows."""
    if groups is None and not any(map(len, pairs)):
        raise InputError("empty-data", "there are no pairs")
    columns = [np.arange(1.0, n_rows + 1)[:, None], *map(_control, controls)]
    return _native.Pairing(
        Sparse.of(sparse.hstack([sparse.csr_array(column) for column in columns])),
        [column.shape[1] for column in columns[1:]],
        [np.ascontiguousarray(kind, dtype=np.uintp) for kind in pairs],
        [] if groups is None else _codes(groups),
        design,
    )


def _codes(cells: Cells) -> list[int]:
    """Number the values from 0. A missing one is -1."""
    seen: dict[object, int] = {}
    return [
        -1 if cell is None or cell != cell else seen.setdefault(cell, len(seen))
        for cell in cells
    ]


def _control(cells: Cells) -> Any:
    if isinstance(cells, np.ndarray):
        return np.where(np.isnan(cells), np.nanmean(cells), cells)[:, None]
    levels = np.array(_codes(cells)) + 1
    return sparse.csr_array((np.ones(len(levels)), (np.arange(len(levels)), levels)))

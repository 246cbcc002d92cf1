"""A Dask array or frame, read in two passes that must see the same rows."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import dask
import numpy as np
from dask.utils import key_split

from sulearn._errors import InputError
from sulearn._table import Integers, as_rows, as_table, concatenate, is_frame, take

ARRIVALS = ("shuffle_p2p", "shuffle-barrier", "zpartd", "hash-join")
"""The tasks of Dask's shuffles that hand on rows in the order of their arrival."""


def _unstable(name: str) -> InputError:
    return InputError(
        "unstable-order",
        f"the rows of {name} may come in another order each time that Dask computes "
        "them, as after a shuffle, a merge or set_index, so their positions mean "
        "nothing; name rows by `id`, or persist the data and then take the positions",
    )


@dataclass
class Partitions:
    """What the first pass found."""

    name: str
    parts: list[Any]
    starts: Integers
    """The position of each part's first row, and then the number of rows."""
    checksums: list[int]

    @classmethod
    def scan(
        cls,
        X: Any,
        name: str,
        by_position: bool,
        work: Callable[[list[Any]], Any] = lambda parts: None,
    ) -> tuple["Partitions", Any]:
        """Count the rows and, in the same pass, compute what `work` makes of the parts.

        Unless the caller names rows `by_position`, a frame's may come in any order.
        """
        if not dask.is_dask_collection(X):
            blocks = [X]
        elif hasattr(X, "columns"):
            blocks = list(X.to_delayed())
        elif X.ndim == 2:
            blocks = list(X.rechunk({1: -1}).to_delayed().ravel())
        else:
            message = "a Dask array must have two dimensions"
            raise InputError("dimension-mismatch", message)
        graph = blocks[0].dask if dask.is_dask_collection(X) else ()
        is_shuffled = any(key_split(key).startswith(ARRIVALS) for key in graph)
        if is_shuffled and by_position:
            raise _unstable(name)
        parts = [dask.delayed(_sorted if is_shuffled else as_rows)(b) for b in blocks]
        seen, result = dask.compute(list(map(dask.delayed(_seen), parts)), work(parts))
        starts = np.cumsum([0, *(length for length, _ in seen)])
        return cls(name, parts, starts, [checksum for _, checksum in seen]), result

    def __len__(self) -> int:
        return int(self.starts[-1])

    def fetch(self, rows: Integers) -> Any:
        """Return the rows at these positions."""
        distinct, order = np.unique(rows, return_inverse=True)
        groups = np.split(distinct, np.searchsorted(distinct, self.starts[1:-1]))
        wanted = [at for at, group in enumerate(groups) if len(group)] or [0]
        pieces = dask.compute(
            *(
                dask.delayed(_taken)(
                    self.parts[at], groups[at] - self.starts[at], self.checksums[at]
                )
                for at in wanted
            )
        )
        if any(piece is None for piece in pieces):
            raise _unstable(self.name)
        return take(concatenate(list(pieces)), order)


def _hashes(frame: Any) -> Any:
    from pandas.util import hash_pandas_object

    try:
        return hash_pandas_object(frame, index=False).to_numpy()
    except TypeError:
        return hash_pandas_object(frame.astype(str), index=False).to_numpy()


def _sorted(block: Any) -> Any:
    """Put rows in an order that follows from their values."""
    rows = as_rows(block)
    if is_frame(rows, "pandas"):
        return take(rows, _hashes(rows).argsort())
    return take(rows, np.lexsort(as_table(rows).body.T))  # type: ignore[union-attr]


def _seen(part: Any) -> tuple[int, int]:
    """Return the number of rows, and a checksum that changes with their order."""
    body = _hashes(part) if is_frame(part, "pandas") else as_table(part).body
    arrays: Any = map(np.asarray, body if isinstance(body, tuple) else [body])
    return part.shape[0], sum(zlib.crc32(array.ravel()) for array in arrays)


def _taken(part: Any, rows: Integers, checksum: int) -> Any:
    return take(part, rows) if _seen(part)[1] == checksum else None

"""Arrays and frames, in the form that the native module takes."""

import sys
import uuid
from dataclasses import dataclass
from decimal import Decimal
from importlib import import_module, util
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from sulearn._errors import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Cells = Floats | list[str | None]


@dataclass
class Categories:
    """A column whose type says that it holds levels, even if they are numbers."""

    levels: list[str | None]

    def __len__(self) -> int:
        return len(self.levels)


@dataclass
class Seconds:
    """A column of durations, or of moments since 1970 began in UTC."""

    seconds: Floats
    are_dates: bool

    @classmethod
    def of(cls, values: NDArray[Any]) -> "Seconds":
        are_dates = values.dtype.kind == "M"
        spans = values - np.datetime64(0, "s") if are_dates else values
        return cls(spans / np.timedelta64(1, "s"), are_dates)

    def __len__(self) -> int:
        return len(self.seconds)


Typed = Cells | Categories | Seconds


def untyped(column: Typed) -> Cells:
    """Return just a column's levels or numbers."""
    if isinstance(column, Categories):
        return column.levels
    return column.seconds if isinstance(column, Seconds) else column


@dataclass
class Sparse:
    """Compressed rows, whose columns rise."""

    offsets: NDArray[np.uintp]
    columns: NDArray[np.uint32]
    values: Floats
    width: int

    @classmethod
    def of(cls, matrix: Any) -> "Sparse":
        if matrix.ndim != 2 or matrix.dtype.kind == "c" or matrix.shape[1] >= 2**32:
            message = (
                "a sparse matrix must have rows, and under 2³² columns of real numbers"
            )
            raise InputError("invalid-data", message)
        rows = matrix.tocsr()
        if not rows.has_canonical_format:
            rows = rows.copy()
            rows.sum_duplicates()
        columns = np.ascontiguousarray(rows.indices)
        columns = columns if columns.itemsize == 4 else columns.astype(np.uint32)
        values = np.require(rows.data, np.float64, ["C", "A"])
        offsets = rows.indptr.astype(np.uintp)
        return cls(offsets, columns.view(np.uint32), values, rows.shape[1])

    def __len__(self) -> int:
        return len(self.offsets) - 1


@dataclass
class Table:
    """A row-major or sparse matrix, or named columns of numbers and text."""

    names: list[str] | None
    body: Floats | Sparse | list[Typed]

    @property
    def categorical(self) -> list[str]:
        """The columns whose dtype says that they hold categories."""
        columns = self.body if isinstance(self.body, list) else []
        named = zip(self.names or (), columns, strict=False)
        return [name for name, own in named if isinstance(own, Categories)]

    def __len__(self) -> int:
        if not isinstance(self.body, list):
            return len(self.body)
        return len(self.body[0]) if self.body else 0

    @property
    def width(self) -> int:
        if isinstance(self.body, np.ndarray):
            return int(self.body.shape[1])
        return self.body.width if isinstance(self.body, Sparse) else len(self.body)


def is_frame(X: Any, library: str) -> bool:
    """Tell whether X is a frame of that library, without importing it."""
    return library in sys.modules and isinstance(X, sys.modules[library].DataFrame)


def as_frame(X: Any) -> Any:
    """Return a pyarrow table as a polars or pandas frame, and anything else as it is."""
    arrow = sys.modules.get("pyarrow")
    if arrow is None or not isinstance(X, arrow.Table | arrow.RecordBatch):
        return X
    X = X.select(column_names(X))
    if util.find_spec("polars"):
        return import_module("polars").from_arrow(X)
    if util.find_spec("pandas"):
        return X.to_pandas(integer_object_nulls=True, ignore_metadata=True)
    raise InputError("invalid-data", "a pyarrow table needs pandas or polars installed")


def is_dask(X: Any) -> bool:
    return hasattr(X, "__dask_graph__")


def is_list(X: Any) -> bool:
    """Tell whether X is a list of things that are no rows of numbers, such as texts."""
    if hasattr(X, "shape"):
        return len(X.shape) == 1 and len(X) > 0 and is_list([next(iter(X))])
    is_filled = isinstance(X, list | tuple) and len(X) > 0
    return is_filled and isinstance(X[0], str | bytes | dict)


def as_rows(X: Any) -> Any:
    """Return X as something whose rows can be counted and taken."""
    X = as_frame(X)
    if sparse.issparse(X):
        return X.tocsr()
    if is_frame(X, "pandas") or is_frame(X, "polars"):
        return X
    if is_list(X):
        return np.fromiter(X, dtype=object, count=len(X))
    is_matrix = isinstance(X, np.ndarray) and X.ndim > 1 and X.dtype.kind != "c"
    return X if is_matrix else as_floats(X, "X")


def column_names(X: Any) -> list[str] | None:
    """Return a frame's names. An array has none."""
    if hasattr(type(X), "column_names") and hasattr(X, "schema"):
        # In pyarrow, `columns` are the values. pandas' own index is no column.
        return [
            name for name in X.column_names if not name.startswith("__index_level_")
        ]
    return [str(name) for name in X.columns] if hasattr(X, "columns") else None


def as_text(value: object) -> str:
    """Spell an id or a level. A gap makes pandas store 7 as 7.0, which is still 7."""
    if type(value) in (str, int):
        return str(value)
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return _spelled(value)
    return str(value)


def _spelled(value: bytes) -> str:
    """Spell bytes as those of a Parquet file are: as text, a UUID or hexadecimal."""
    text = value.decode(errors="surrogateescape")
    if text.isprintable():
        return text
    return str(uuid.UUID(bytes=value)) if len(value) == 16 else value.hex()


def as_floats(values: Any, name: str, *, matrix: bool = True) -> Floats:
    """Return aligned, row-major float64 values, without a copy if they are that."""
    try:
        array = check_array(
            values,
            dtype=np.float64,
            order="C",
            ensure_all_finite=False,
            ensure_2d=matrix,
            ensure_min_samples=0,
            input_name=name,
        )
    except ValueError as error:
        remedy = "give numbers, or a pandas or polars frame if there is text"
        raise InputError("invalid-data", f"{name}: {remedy}. {error}") from error
    if not matrix and array.ndim != 1:
        raise InputError("dimension-mismatch", f"{name} must hold one number a row")
    if np.ma.is_masked(values):
        array = np.where(np.ma.getmaskarray(values), np.nan, array)
    aligned: Floats = np.require(array, requirements=["C", "A"])
    return aligned


def as_table(X: Any, name: str = "X") -> Table:
    """Translate an array-like, a sparse matrix, or a frame."""
    X = as_frame(X)
    if sparse.issparse(X):
        return Table(None, Sparse.of(X))
    if is_frame(X, "pandas"):
        columns = [_pandas_column(X.iloc[:, k]) for k in range(X.shape[1])]
    elif is_frame(X, "polars"):
        columns = [_polars_column(series) for series in X.iter_columns()]
    else:
        return Table(column_names(X), as_floats(X, name))
    names = column_names(X) or []
    numbers = [column for column in columns if isinstance(column, np.ndarray)]
    if columns and len(numbers) == len(columns):
        # A pandas frame may be a view of one row-major array.
        matrix = X.to_numpy() if _is_float64(X) else np.column_stack(numbers)
        return Table(names, as_floats(matrix, name))
    return Table(names, columns)


def as_cells(values: Any, name: str) -> Cells | None:
    """Translate one value for each row. None and NaN are missing."""
    if values is None:
        return None
    if hasattr(values, "iloc") and values.ndim == 1:
        column = _pandas_column(values)
        if not isinstance(column, Seconds):
            return untyped(column)
    # NumPy would turn integers with gaps into floats, and so make long ones equal.
    for to_list in ("to_pylist", "to_list"):
        values = getattr(values, to_list)() if hasattr(values, to_list) else values
    # As objects, lest a NaN among texts become one.
    cells = np.asarray(values, dtype=object)
    if cells.ndim != 1:
        raise InputError("dimension-mismatch", f"`{name}` must hold one value a row")
    return [as_id(cell) or None for cell in cells.tolist()]


def as_id(value: object) -> str:
    """Return an id as text. A missing one is empty, lest it match an id "None"."""
    text = as_text(value)
    is_missing = not isinstance(value, str) and text in ("None", "nan", "<NA>", "NaT")
    return "" if is_missing else text


def column_of(X: Any, name: str, option: str) -> int:
    """Return the place of a column. Those of an array are column1, column2 and so on."""
    names = column_names(X) or [f"column{k + 1}" for k in range(X.shape[-1])]
    for spelled in (str, lambda text: text.strip().casefold()):
        if spelled(name) in (found := [spelled(other) for other in names]):
            return found.index(spelled(name))
    message = f"`{option}` names the column {name!r}, which X lacks"
    raise InputError("unknown-column", message)


def take(X: Any, rows: Integers) -> Any:
    """Return the rows at these positions, of what `as_rows` gave."""
    return X.iloc[rows] if is_frame(X, "pandas") else X[rows]


def take_columns(X: Any, columns: list[int]) -> Any:
    """Return the columns at these positions, of what `as_rows` gave."""
    return X.iloc[:, columns] if is_frame(X, "pandas") else X[:, columns]


def concatenate(parts: list[Any]) -> Any:
    """Join the rows of what `as_rows` gave. Frames are matched by name."""
    layouts = {
        (
            sparse.issparse(part) or type(part),
            part.shape[1:],
            frozenset(column_names(part) or ()),
        )
        for part in parts
    }
    if len(layouts) > 1:
        message = "pair members must have the type and the columns of X"
        raise InputError("dimension-mismatch", message)
    if sparse.issparse(parts[0]):
        return sparse.vstack(parts, format="csr")
    if isinstance(parts[0], np.ndarray):
        return (np.ma if np.ma.isMA(parts[0]) else np).concatenate(parts)
    parts = [part[list(parts[0].columns)] for part in parts]
    if is_frame(parts[0], "polars"):
        return sys.modules["polars"].concat(parts, how="vertical_relaxed")
    # pandas drops the dtype where the parts have different categories.
    categories = {name: "category" for name in parts[0].select_dtypes("category")}
    return sys.modules["pandas"].concat(parts, ignore_index=True).astype(categories)


def _is_float64(X: Any) -> bool:
    return is_frame(X, "pandas") and all(dtype == np.float64 for dtype in X.dtypes)


def _pandas_column(series: Any) -> Typed:
    if series.dtype.name == "category":
        levels = [*map(as_text, series.cat.categories.tolist()), None]
        return Categories([levels[code] for code in series.cat.codes.tolist()])
    if series.dtype.kind in "iuf":
        numbers: Floats = series.to_numpy(dtype=np.float64, na_value=np.nan)
        if series.dtype.kind == "f" or _is_exact(numbers):
            return numbers
    if series.dtype.kind == "M":
        moments = sys.modules["pandas"].to_datetime(series, utc=True)
        return Seconds.of(moments.to_numpy(dtype="datetime64[us]"))
    if series.dtype.kind == "m":
        return Seconds.of(series.astype("timedelta64[us]").to_numpy())
    if series.dtype.name in ("str", "string"):
        return list(series.to_numpy(dtype=object, na_value=None))
    cells = zip(series.tolist(), series.isna().tolist(), strict=True)
    text = [None if missing else as_text(value) for value, missing in cells]
    return Categories(text) if series.dtype.name.startswith("dictionary") else text


def _polars_column(series: Any) -> Typed:
    polars = sys.modules["polars"]
    if series.dtype.is_numeric():
        numbers: Floats = series.cast(polars.Float64).to_numpy()
        if series.dtype.is_float() or _is_exact(numbers):
            return numbers
    if series.dtype in (polars.Date, polars.Datetime, polars.Duration):
        return Seconds.of(series.to_numpy())
    text = [None if value is None else as_text(value) for value in series.to_list()]
    is_category = series.dtype in (polars.Categorical, polars.Enum)
    return Categories(text) if is_category else text


def _is_exact(integers: Floats) -> bool:
    """Tell whether floats can hold these integers. Longer ones may be ids."""
    return not (np.abs(integers) >= 2.0**53).any()

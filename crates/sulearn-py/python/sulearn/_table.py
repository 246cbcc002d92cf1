"""Arrays and frames, in the form that the native module takes."""

import sys
import uuid
from decimal import Decimal
from importlib import import_module, util
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_array

from sulearn._errors import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Cells = dict[str, Any]
"""One column under its kind: numbers, text, levels, or seconds as dates or durations."""
Sparse = tuple[NDArray[np.uintp], NDArray[np.uint32], Floats, int]
"""Compressed rows: their offsets, their rising columns, their values and their width."""


class Table(NamedTuple):
    """A row-major or sparse matrix, or named columns."""

    names: list[str] | None
    body: Floats | Sparse | list[Cells]
    shape: tuple[int, ...]


def as_sparse(matrix: Any) -> Sparse:
    if matrix.ndim != 2 or matrix.dtype.kind == "c" or matrix.shape[1] >= 2**32:
        message = "a sparse matrix needs rows, and under 2³² columns of real numbers"
        raise InputError("invalid-data", message)
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    columns = np.ascontiguousarray(rows.indices)
    columns = columns if columns.itemsize == 4 else columns.astype(np.uint32)
    values = np.require(rows.data, np.float64, ["C", "A"])
    return rows.indptr.astype(np.uintp), columns.view(np.uint32), values, rows.shape[1]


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


def computed(X: Any) -> Any:
    return X.compute() if is_dask(X) else X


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
    if not isinstance(value, bytes):
        return str(value)
    # As in a Parquet file, bytes are text, a UUID or hexadecimal.
    if (text := value.decode(errors="surrogateescape")).isprintable():
        return text
    return str(uuid.UUID(bytes=value)) if len(value) == 16 else value.hex()


def as_floats(values: Any, name: str, ndim: int = 2) -> Floats:
    """Return aligned, row-major float64 values, without a copy if they are that."""
    try:
        array = check_array(
            values,
            dtype=np.float64,
            order="C",
            ensure_all_finite=False,
            ensure_2d=ndim == 2,
            ensure_min_samples=0,
            input_name=name,
        )
    except ValueError as error:
        remedy = "give numbers, or a pandas or polars frame if there is text"
        raise InputError("invalid-data", f"{name}: {remedy}. {error}") from error
    if array.ndim != ndim:
        raise InputError("dimension-mismatch", f"{name} must hold one number a row")
    if np.ma.is_masked(values):
        array = np.where(np.ma.getmaskarray(values), np.nan, array)
    aligned: Floats = np.require(array, requirements=["C", "A"])
    return aligned


def as_table(X: Any, name: str = "X") -> Table:
    """Translate an array-like, a sparse matrix, or a frame."""
    X = as_frame(X)
    if sparse.issparse(X):
        return Table(None, as_sparse(X), X.shape)
    names = column_names(X)
    if is_frame(X, "pandas") or is_frame(X, "polars"):
        columns = [_typed(column_at(X, k)) for k in range(X.shape[1])]
        if not columns or any("numbers" not in column for column in columns):
            return Table(names, columns, X.shape)
        # A pandas frame may be a view of one row-major array.
        is_plain = is_frame(X, "pandas") and (X.dtypes == np.float64).all()
        X = X.to_numpy() if is_plain else np.column_stack([*map(untyped, columns)])
    matrix = as_floats(X, name)
    return Table(names, matrix, matrix.shape)


def as_cells(values: Any, name: str) -> Cells:
    """Translate one value for each row. None and NaN are missing."""
    if hasattr(values, "iloc") and values.ndim == 1:
        column = _typed(values)
        if "numbers" in column:
            return column
        if "text" in column or "levels" in column:
            return {"text": untyped(column)}
    # NumPy would turn integers with gaps into floats, and so make long ones equal.
    for to_list in ("to_pylist", "to_list"):
        values = getattr(values, to_list)() if hasattr(values, to_list) else values
    # As objects, lest a NaN among texts become one.
    cells = np.asarray(values, dtype=object)
    if cells.ndim != 1:
        raise InputError("dimension-mismatch", f"`{name}` must hold one value a row")
    return {"text": [as_id(cell) or None for cell in cells.tolist()]}


def untyped(column: Cells) -> Any:
    """Return just a column's array of numbers, or its list of texts."""
    return next(iter(column.values()))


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


def column_at(X: Any, column: int) -> Any:
    """Return the values in one column of what `as_rows` gave."""
    if sparse.issparse(X):
        return X[:, [column]].toarray().ravel()
    return X.iloc[:, column] if is_frame(X, "pandas") else X[:, column]


def concatenate(parts: list[Any]) -> Any:
    """Join the rows of what `as_rows` gave. Frames are matched by name."""
    kinds = {sparse.issparse(part) or type(part) for part in parts}
    layouts = {(part.shape[1:], frozenset(column_names(part) or ())) for part in parts}
    if len(kinds) > 1 or len(layouts) > 1:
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


def _typed(series: Any) -> Cells:
    """Translate a column of pandas or polars by its dtype."""
    return _pandas_column(series) if hasattr(series, "iloc") else _polars_column(series)


def _pandas_column(series: Any) -> Cells:
    dtype = series.dtype
    if dtype.name == "category":
        levels = [*map(as_text, series.cat.categories.tolist()), None]
        return {"levels": [levels[code] for code in series.cat.codes.tolist()]}
    if dtype.kind in "iuf":
        numbers = series.to_numpy(dtype=np.float64, na_value=np.nan)
        if dtype.kind == "f" or _is_exact(numbers):
            return {"numbers": numbers}
    if dtype.kind == "M":
        moments = sys.modules["pandas"].to_datetime(series, utc=True)
        return _seconds(moments.to_numpy(dtype="datetime64[us]"))
    if dtype.kind == "m":
        return _seconds(series.astype("timedelta64[us]").to_numpy())
    if dtype.name in ("str", "string"):
        return {"text": list(series.to_numpy(dtype=object, na_value=None))}
    cells = zip(series.tolist(), series.isna().tolist(), strict=True)
    text = [None if missing else as_text(value) for value, missing in cells]
    return {"levels" if dtype.name.startswith("dictionary") else "text": text}


def _polars_column(series: Any) -> Cells:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype.is_numeric():
        numbers = series.cast(polars.Float64).to_numpy()
        if dtype.is_float() or _is_exact(numbers):
            return {"numbers": numbers}
    if dtype in (polars.Date, polars.Datetime, polars.Duration):
        return _seconds(series.to_numpy())
    text = [None if value is None else as_text(value) for value in series.to_list()]
    return {"levels" if dtype in (polars.Categorical, polars.Enum) else "text": text}


def _seconds(values: NDArray[Any]) -> Cells:
    """Translate durations, or moments, which count from the start of 1970 in UTC."""
    if values.dtype.kind == "M":
        return {"dates": (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")}
    return {"durations": values / np.timedelta64(1, "s")}


def _is_exact(integers: Floats) -> bool:
    """Tell whether floats can hold these integers. Longer ones may be ids."""
    return not (np.abs(integers) >= 2.0**53).any()

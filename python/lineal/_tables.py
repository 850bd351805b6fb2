"""Arrays and data frames as the library's tables."""

import ctypes
import numbers
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._library import C, Column, Handle, call, create, encode, warn

if TYPE_CHECKING:
    from ._frames import Frame, Series

# As lineal_column_type.
NUMBERS, TIMES, DURATIONS, TEXTS, CATEGORIES = range(5)

ALL_ROWS = slice(None)
_PLAIN = (np.ndarray, list, tuple, numbers.Number, type(None))

_FILE_SETTINGS = (
    "weights",
    "sigma",
    "by",
    "target",
    "task",
    "ignore",
    "categorical",
    "delimiter",
    "header",
    "decimal",
)


class Typed(NamedTuple):
    """`values` holds doubles, or for texts pointers to them."""

    type: int
    values: NDArray[np.float64] | ctypes.Array[ctypes.c_char_p]


def frame_of(X: Any) -> "Frame | None":
    """Arrays and lists, here and below, do not wait for Narwhals to be imported."""
    if isinstance(X, _PLAIN):
        return None
    from . import _frames

    return _frames.frame_of(X)


def unmasked(values: Any) -> Any:
    """A masked cell is a missing one. NumPy's conversions would uncover what lies beneath it."""
    if not np.ma.is_masked(values):
        return values
    if values.dtype.kind in "Mm":
        return values.filled(values.dtype.type("NaT"))
    if values.dtype.kind in "biuf":
        return values.astype(np.float64).filled(np.nan)
    return np.where(np.ma.getmaskarray(values), np.array(None), values.data)


def array_of(values: Any, name: str) -> NDArray[Any]:
    """NumPy alone would turn the dates and gaps of a frame or a series into bare numbers."""
    if isinstance(values, _PLAIN):
        return np.asarray(unmasked(values))
    from . import _frames

    return _frames.array_of(values, name)


def doubles(values: Any, name: str) -> NDArray[np.float64]:
    """NumPy would also turn dates and complex numbers into doubles."""
    array = array_of(values, name)
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{name} must hold real numbers, and holds {array.dtype}")
    return np.ascontiguousarray(array, np.float64)


def holds_times(values: Any) -> bool:
    values = np.asarray(values) if isinstance(values, list | tuple) else values
    return getattr(getattr(values, "dtype", None), "kind", "") in ("M", "m")


def _seconds(values: NDArray[Any]) -> Typed:
    is_date = values.dtype.kind == "M"
    array = np.asarray(values, dtype="M8[us]" if is_date else "m8[us]")
    seconds = np.where(np.isnat(array), np.nan, array.astype(np.int64) / 1e6)
    return Typed(TIMES if is_date else DURATIONS, seconds)


def texts(kind: int, cells: NDArray[Any]) -> Typed:
    encoded = [None if cell is None else encode(str(cell)) for cell in cells]
    return Typed(kind, (ctypes.c_char_p * len(encoded))(*encoded))


def typed_array(values: NDArray[Any]) -> Typed:
    return _seconds(values) if holds_times(values) else Typed(NUMBERS, doubles(values, "X"))


def typed_series(series: "Series", rows: Any = ALL_ROWS, *, was_text: bool = False) -> Typed:
    """A column that was text in training stays so, whatever the type of these rows."""
    from . import _frames

    kind = CATEGORIES if _frames.is_categorical(series) else TEXTS
    if was_text:
        return texts(kind, _frames.cells_of(series)[rows])
    cells = _frames.values_of(series)[rows]
    values = _frames.narrowed(cells, series.name)
    if holds_times(values) or (values.dtype.kind != "O" and kind == TEXTS):
        return typed_array(values)
    return texts(kind, cells)


def typed_columns(X: "Frame | NDArray[Any]", rows: Any = ALL_ROWS) -> list[Typed]:
    """The columns to train on."""
    if isinstance(X, np.ndarray):
        return [typed_array(values) for values in X[rows].T]
    return [typed_series(X.get_column(name), rows) for name in X.columns]


def _packed(columns: Sequence[Typed], names: Sequence[str | None]) -> ctypes.Array[Column]:
    """It points into `columns`, which must outlive it."""
    packed = (Column * len(columns))()
    for column, (kind, values), name in zip(packed, columns, names, strict=True):
        column.name, column.type = None if name is None else encode(name), kind
        if isinstance(values, np.ndarray):
            column.numbers = values.ctypes.data
        else:
            column.texts = ctypes.addressof(values)
    return packed


def idle_settings(values: Mapping[str, Any]) -> bytes:
    """A notice for each setting that only tells how to read a file."""
    given = [name for name in _FILE_SETTINGS if values.get(name) is not None]
    return "".join(f"--{name} has no effect: X and y are not a file\n" for name in given).encode()


def _with_warnings(table: Handle) -> Handle:
    warn(C.lineal_table_notes(table))
    return table


def from_arrays(X: Any, y: Any, classes: int) -> Handle:
    """Column k of X is feature k, whatever it holds. y may have several columns."""
    X, y = doubles(X, "X"), doubles(y, "y")
    if X.ndim != 2 or y.shape[:1] != X.shape[:1] or y.ndim > 2:
        raise ValueError("X must have two dimensions, and y a value for each of its rows")
    table = create("table", "table_create_double", X, y if y.ndim == 1 else None, *X.shape, classes)
    if y.ndim == 2:
        call("table_set_targets", table, y.astype(np.float32), y.shape[1])
    return table


def quietly_for_training(
    columns: Sequence[Typed], names: Sequence[str | None], classes: int, settings: Handle
) -> Handle:
    """The last column is the target."""
    shape = (len(columns), len(columns[-1].values), classes)
    return create("table", "table_from_columns", _packed(columns, names), *shape, settings)


def for_training(
    columns: Sequence[Typed], names: Sequence[str | None], classes: int, settings: Handle
) -> Handle:
    return _with_warnings(quietly_for_training(columns, names, classes, settings))


def for_predicting(model: Handle | int, columns: Sequence[Typed], settings: Handle) -> Handle:
    packed = _packed(columns, [None] * len(columns))
    shape = (len(columns), len(columns[0].values))
    return _with_warnings(
        create("table", "model_table_from_columns", model, packed, *shape, settings)
    )


def set_weights(table: Handle, weights: NDArray[np.float64]) -> None:
    """The library has them in float32, where one that is far below the largest would be 0."""
    shares = np.maximum(weights / weights.max(), np.finfo(np.float32).tiny)
    call("table_set_weights", table, shares.astype(np.float32))

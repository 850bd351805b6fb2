"""Data frames and series of any library, read through Narwhals."""

import datetime
import decimal
import numbers
from collections.abc import Iterable
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

Frame = nw.DataFrame[Any]
Series = nw.Series[Any]

_NUMBER_TYPES = (numbers.Real, np.bool_, decimal.Decimal)


def _wrapped(values: Any) -> Frame | Series | None:
    wrapped = nw.from_native(values, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        raise TypeError(f"a {type(values).__name__} is a query; collect it into a data frame first")
    if isinstance(wrapped, nw.DataFrame | nw.Series):
        return wrapped
    if hasattr(values, "__arrow_c_stream__"):
        return nw.from_arrow(values, backend="pyarrow")
    if hasattr(values, "__arrow_c_array__"):
        return nw.new_series("", values, backend="pyarrow")
    return None


def frame_of(values: Any) -> Frame | None:
    wrapped = _wrapped(values)
    return wrapped if isinstance(wrapped, nw.DataFrame) else None


def array_of(values: Any, name: str) -> NDArray[Any]:
    """The values of a series, of a frame with one column, or of a frame of numbers."""
    wrapped = _wrapped(values)
    if not isinstance(wrapped, nw.DataFrame):
        return narrowed(np.asarray(values) if wrapped is None else values_of(wrapped), name)
    columns = [narrowed(values_of(wrapped.get_column(each)), each) for each in wrapped.columns]
    for title, column in zip(wrapped.columns, columns, strict=True):
        if len(columns) > 1 and column.dtype.kind not in "biuf":
            raise TypeError(f"{name} must hold real numbers, and its column {title!r} does not")
    return np.column_stack(columns)


def is_categorical(series: Series) -> bool:
    return series.dtype in (nw.Categorical, nw.Enum)


def cells_of(series: Series) -> NDArray[np.object_]:
    """Python's objects, with None for a gap."""
    if series.dtype.is_nested():
        raise ValueError(f"column {series.name!r} holds {series.dtype}, and not single values")
    cells = np.fromiter(series.to_list(), object, len(series))
    cells[series.is_null().to_numpy()] = None
    return cells


def values_of(series: Series) -> NDArray[Any]:
    """Numbers and times in NumPy's own types, and otherwise the cells. Times are in UTC."""
    dtype = series.dtype
    plain = dtype.is_integer() or dtype == nw.Boolean
    if (
        dtype in (nw.Datetime, nw.Duration)
        or dtype.is_float()
        or (plain and not series.null_count())
    ):
        return series.to_numpy()
    return cells_of(series)


def _in_utc(cell: Any) -> Any:
    if getattr(cell, "tzinfo", None):
        return cell.astimezone(datetime.timezone.utc).replace(tzinfo=None)
    return cell


def _all_are(types: Iterable[type], kinds: tuple[type, ...]) -> bool:
    return all(issubclass(each, kinds) for each in types)


def narrowed(values: NDArray[Any], name: str) -> NDArray[Any]:
    """Objects that are all numbers, all dates or all durations, in NumPy's type for them."""
    if values.dtype.kind != "O" or values.ndim != 1:
        return values
    types = set(map(type, values)) - {type(None)}
    # To NumPy a duration is a whole number too.
    if types and _all_are(types, (datetime.timedelta, np.timedelta64)):
        return values.astype("m8[us]")
    if types and _all_are(types, (datetime.date, np.datetime64)):
        return np.array([*map(_in_utc, values)], "M8[us]")
    if _all_are(types, _NUMBER_TYPES):
        plain = np.array(values.tolist())
        return plain.astype(np.float64) if plain.dtype.kind == "O" else plain
    if any(issubclass(each, complex | np.complexfloating) for each in types):
        raise ValueError(f"column {name!r} holds complex numbers")
    return values

"""Fitting the named parameters of a formula."""

import ctypes
import os
import re
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_size_t, c_uint64, c_void_p
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _tables
from ._library import C, Handle, call, create, encode, export, make_settings, warn

_PARAMETER = np.dtype(
    [*((name, "f8") for name in ("value", "error", "low", "high")), ("state", "i4")], align=True
)
_Bounds = tuple[float | None, float | None]


class _Request(ctypes.Structure):
    _fields_ = (
        ("formula", c_char_p),
        ("model", c_void_p),
        *((name, c_char_p) for name in ("start", "fix", "bound", "shared")),
    )


class _Found(ctypes.Structure):
    _fields_ = (
        ("model", c_void_p),
        ("formula", c_char_p),
        ("count", c_size_t),
        ("names", POINTER(c_char_p)),
        ("shared", c_uint64),
        ("groups", c_size_t),
        ("labels", c_void_p),
        ("parameters", c_void_p),
        ("covariances", c_void_p),
        ("rows", c_size_t),
        ("degrees_of_freedom", c_size_t),
        ("rss", c_double),
        ("chi_squared", c_double),
        ("converged", c_bool),
        ("notes", c_char_p),
    )


class Prediction(NamedTuple):
    """Each row's value, and the ends of its interval."""

    value: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def predict_within(model: Any, table: Handle, level: float, *, noise: bool = True) -> Prediction:
    found = Prediction(*np.empty((3, C.lineal_table_rows(table))))
    call("model_predict", model, table, found.value, None, None)
    call("model_intervals", model, table, level, noise, found.low, found.high)
    return found


def _names_for_array(count: int, formula: str) -> list[str]:
    """The first way of numbering that the formula uses."""
    words = set(re.findall(r"\w+", formula))
    ways = [["x"], ["t"]] if count == 1 else []
    ways += [[f"x{i}" for i in range(count)]] if "x0" in words else []
    ways += [[f"{letter}{i + 1}" for i in range(count)] for letter in "xf"]
    return next((way for way in ways if words & set(way)), ways[-1])


def _columns_of(X: Any, formula: str, names: Sequence[str] | None) -> dict[str, Any]:
    """By name, each an array or a series of a data frame."""
    if isinstance(X, Mapping):
        return {str(name): _tables.array_of(values, str(name)) for name, values in X.items()}
    frame = _tables.frame_of(X)
    if frame is not None and all(isinstance(name, str) for name in frame.columns):
        return {name: frame.get_column(name) for name in frame.columns}
    array = _tables.array_of(X, "X")
    if array.ndim not in (1, 2):
        raise ValueError(f"X must have one or two dimensions, and has {array.ndim}")
    columns = array.reshape(len(array), -1).T
    if names is None and isinstance(getattr(X, "name", None), str) and X.name:
        names = [X.name]
    names = _names_for_array(len(columns), formula) if names is None else names
    if len(names) != len(columns):
        raise ValueError(f"X has {len(columns)} columns, and there are {len(names)} names")
    return dict(zip(names, columns, strict=True))


def _take(columns: dict[str, Any], given: Any, what: str) -> NDArray[Any]:
    """The values themselves, or those of the column that they name, which leaves `columns`."""
    if not isinstance(given, str):
        return _tables.array_of(given, what)
    if given not in columns:
        raise ValueError(f"{what}: X has no column {given!r}")
    column = columns.pop(given)
    return column if isinstance(column, np.ndarray) else np.asarray(column.to_numpy())


def _typed(column: Any, rows: int, name: str) -> _tables.Typed:
    if len(column) != rows:
        raise ValueError(f"{name} has {len(column)} values, and there are {rows} rows")
    if not isinstance(column, np.ndarray):
        return _tables.typed_series(column)
    is_text = column.dtype.kind in "US" or (
        column.dtype.kind == "O" and any(isinstance(cell, str) for cell in column)
    )
    return _tables.texts(_tables.TEXTS, column) if is_text else _tables.typed_array(column)


def _number_groups(values: NDArray[Any]) -> tuple[list[str], NDArray[np.float64]]:
    """Rows mostly come group by group, so only the first of each stretch is looked up."""
    if values.ndim != 1 or not len(values):
        raise ValueError("by must have a value for each row")
    firsts = np.flatnonzero(np.append(True, (values[1:] != values[:-1]).astype(bool)))
    if any(each is None or each != each for each in values[firsts].tolist()):  # noqa: PLR0124
        raise ValueError("by has missing values")
    labels, numbers = np.unique(values[firsts], return_inverse=True)
    return [*map(str, labels.tolist())], np.repeat(
        numbers.astype(np.float64), np.diff(firsts, append=len(values))
    )


def _weigh(table: Handle, sigma: Any, weights: Any) -> None:
    if sigma is not None and weights is not None:
        raise ValueError("give either sigma or weights, not both")
    rows = (C.lineal_table_rows(table),)
    if sigma is not None:
        bars = np.broadcast_to(_tables.doubles(sigma, "sigma"), rows)
        call("table_set_error_bars", table, np.ascontiguousarray(bars))
    if weights is not None:
        shares = np.broadcast_to(_tables.doubles(weights, "weights"), rows)
        call("table_set_weights", table, shares.astype(np.float32))


def _pairs(values: Mapping[str, Any] | None) -> bytes:
    def text(value: Any) -> str:
        if isinstance(value, tuple | list):
            return ":".join("" if end is None else repr(float(end)) for end in value)
        return repr(float(value))

    return encode(",".join(f"{name}={text(value)}" for name, value in (values or {}).items()))


class Fit:
    """A formula's fitted parameters. With groups, a key such as "k[A]" is k in the group A.

    `covariance` follows `names`, and with groups has a matrix for each of `groups`. An error is NaN
    for a parameter at its bound, or one that the data cannot determine.
    """

    def __init__(
        self, handle: Handle, columns: list[str], groups: list[str], by: str | None
    ) -> None:
        found = _Found.from_address(handle.address)
        self._handle: Handle | None = handle
        self._address: int = found.model
        self._columns, self._by, self._shared = columns, by, found.shared
        self.formula: str = found.formula.decode()
        self.names: list[str] = [name.decode() for name in found.names[: found.count]]
        self.groups = groups
        self.rss: float = found.rss
        self.degrees_of_freedom: int = found.degrees_of_freedom
        self.chi_squared: float | None = None if np.isnan(found.chi_squared) else found.chi_squared
        self.converged: bool = found.converged
        self.notes: str = found.notes.decode(errors="replace")
        count = found.groups * found.count
        self._table = np.frombuffer(
            ctypes.string_at(found.parameters, count * _PARAMETER.itemsize), _PARAMETER
        ).reshape(found.groups, found.count)
        covariances = np.frombuffer(ctypes.string_at(found.covariances, 8 * count * found.count))
        shape = (*([len(groups)] if groups else []), found.count, found.count)
        self.covariance: NDArray[np.float64] = covariances.reshape(shape).copy()

    def _by_key(self, field: str) -> dict[str, float]:
        found: dict[str, float] = {}
        for index, (name, values) in enumerate(zip(self.names, self._table[field].T, strict=True)):
            own = self.groups and not self._shared >> index & 1
            keys = [f"{name}[{group}]" for group in self.groups] if own else [name]
            found |= dict(zip(keys, values.tolist(), strict=False))
        return found

    @cached_property
    def parameters(self) -> dict[str, float]:
        return self._by_key("value")

    @cached_property
    def standard_errors(self) -> dict[str, float]:
        return self._by_key("error")

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """At 95%."""
        highs = self._by_key("high")
        return {key: (low, highs[key]) for key, low in self._by_key("low").items()}

    @property
    def correlations(self) -> NDArray[np.float64]:
        errors = self._table["error"].reshape(self.covariance.shape[:-1])
        with np.errstate(all="ignore"):
            return np.asarray(self.covariance / errors[..., None] / errors[..., None, :])

    def predict(
        self,
        X: Any,
        interval: float | None = None,
        *,
        by: Any = None,
        sigma: Any = None,
        weights: Any = None,
        noise: bool = True,
    ) -> NDArray[np.float64] | Prediction:
        """With `interval`, also the ends within which a new measurement falls so surely.

        That has the error bars `sigma` or the `weights`, or else usual ones. Without `noise` the
        interval is that of the curve itself. `by` is needed if it was no column of X in the fit.
        """
        columns = _columns_of(X, "", self._columns)
        if self.groups and by is None and self._by is None:
            raise ValueError("the fit has groups, so by must give each row's")
        groups = _take(columns, self._by if by is None else by, "by") if self.groups else None
        sigma, weights = (
            None if each is None else _take(columns, each, name)
            for each, name in ((sigma, "sigma"), (weights, "weights"))
        )
        rows = len(groups if groups is not None else next(iter(columns.values())))
        for name in self._columns:
            if name not in columns and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.formula):
                raise ValueError(f"X lacks the column {name!r}")
        typed = [
            _typed(columns.get(name, np.full(rows, np.nan)), rows, name) for name in self._columns
        ]
        if groups is not None:
            typed.insert(0, _tables.texts(_tables.CATEGORIES, groups))
        table = _tables.for_predicting(self._address, typed, make_settings({}))
        _weigh(table, sigma, weights)
        if interval is not None:
            return predict_within(self._address, table, interval, noise=noise)
        values = np.empty(rows)
        call("model_predict", self._address, table, values, None, None)
        return values

    def export(self, form: str) -> str:
        """The model as program, c, python, sympy, latex, mathml, dot, text, line or json."""
        return export(self._address, form)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file for `lineal predict` and `lineal export`."""
        call("model_save", self._address, os.fsencode(path))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_handle": None, "_address": self.export("json")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = create("model", "model_parse", state["_address"], None)
        vars(self).update(state, _handle=model, _address=model.address)

    def __repr__(self) -> str:
        shown = [
            f"{key}={value:.6g} ± {self.standard_errors[key]:.2g}"
            for key, value in [*self.parameters.items()][:12]
        ]
        more = ", ..." if len(self.parameters) > len(shown) else ""
        return f"Fit({self.formula!r}, {', '.join(shown)}{more})"


def fit(  # noqa: PLR0913
    formula: Any,
    X: Any,
    y: Any,
    *,
    start: Mapping[str, float] | None = None,
    fix: Mapping[str, float] | None = None,
    bound: Mapping[str, _Bounds] | None = None,
    sigma: Any = None,
    weights: Any = None,
    by: Any = None,
    shared: str | Sequence[str] = (),
    loss: str | None = None,
    names: Sequence[str] | None = None,
    seed: int | None = None,
) -> Fit:
    """Fits exactly this formula, in which any name that is no column of X is a parameter.

    `formula` may also be a fitted LinealRegressor, whose constants become a, b, c and so on. X is a
    data frame, a dict of columns, or an array whose columns have `names`; without those they are x
    or t if there is one, and otherwise x1, x2 and so on. `y`, `sigma`, `weights` and `by` are
    values for each row, or the name of a column of X. The rest are as the flags of `lineal fit`.
    """
    if not isinstance(formula, str) and not hasattr(formula, "model_"):
        raise TypeError("formula must be a string, or a LinealRegressor that has been fitted")
    text = formula if isinstance(formula, str) else None
    model = None if text is not None else create("model", "model_parse", formula.model_, None)
    columns = _columns_of(X, text or "f1", names)
    target = y if isinstance(y, str) else getattr(y, "name", None)
    y = _take(columns, y, "y")
    sigma, weights, groups = (
        None if each is None else _take(columns, each, name)
        for each, name in ((sigma, "sigma"), (weights, "weights"), (by, "by"))
    )
    if y.ndim != 1:
        raise ValueError(f"y must have one dimension, and has {y.ndim}")
    typed = [_typed(column, len(y), name) for name, column in columns.items()]
    labels: list[str] = []
    titles = [*columns, target if isinstance(target, str) and target else "y"]
    if groups is not None:
        labels, numbers = _number_groups(groups)
        typed.insert(0, _typed(numbers, len(y), "by"))
        titles.insert(0, by if isinstance(by, str) else "group")
    settings = make_settings({"loss": loss, "seed": seed})
    table = _tables.quietly_for_training([*typed, _tables.typed_array(y)], titles, 0, settings)
    if labels:
        packed = (c_char_p * len(labels))(*map(encode, labels))
        call("table_set_groups", table, 0, packed, len(labels))
    _weigh(table, sigma, weights)
    request = _Request(
        None if text is None else encode(text),
        model and model.address,
        *map(_pairs, (start, fix, bound)),
        encode(shared if isinstance(shared, str) else ",".join(shared)),
    )
    made = c_void_p()
    call("fit_create", table, settings, ctypes.byref(request), ctypes.byref(made))
    found = Fit(Handle("fit", made.value), [*columns], labels, by if isinstance(by, str) else None)
    warn("".join(re.findall(r"^Warning: .*\n", found.notes, re.MULTILINE)).encode())
    return found

"""A function from someone's GP, which may be written for numbers or for arrays, as an operator."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = Sequence[NDArray[Any]] | NDArray[Any]  # one for each operand

_ORDINARY = (1, -1, 2, -2, 3, -3, 0.5, -0.5, 7.25, -7.25, 90, -90)
EDGES = (0, -0.0, 1e-37, -1e-37, 1e-9, 1e3, -1e3, 1e19, -1e19, np.inf, -np.inf, np.nan, *_ORDINARY)

# The operators are within 3.5 units of float32's last place, and a few of them make up a function.
_TOLERANCE = 4e-6


def alike(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    """As far as float32 without denormals can tell."""
    with np.errstate(all="ignore"):
        a, b = a.astype(np.float32), b.astype(np.float32)
        return np.asarray(np.isclose(a, b, _TOLERANCE, np.finfo(np.float32).tiny, equal_nan=True))


def combinations(values: Sequence[float], kinds: Sequence[type]) -> NDArray[np.float32]:
    """Columns with every combination of the values, and of 0 and 1 for truth values."""
    choices = [(0, 1) if kind is bool else values for kind in kinds]
    return np.array([*itertools.product(*choices)], np.float32).T


@dataclass(frozen=True)
class Primitive:
    """`kinds` has float, int or bool for each operand. Where the function has no value, because it
    raises an error or gives a complex number, the operator gives NaN."""

    function: Callable[..., Any]
    kinds: tuple[type, ...]
    takes_arrays: bool = False

    def __call__(self, *columns: NDArray[Any]) -> NDArray[np.float64]:
        return self.values(columns)[0]

    def values(self, columns: Columns) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """The results, and in which rows there is one."""
        defined = np.ones(len(columns[0]), bool)
        with np.errstate(all="ignore"):
            operands = [each.astype(kind) for each, kind in zip(columns, self.kinds, strict=True)]
            for column, operand, kind in zip(columns, operands, self.kinds, strict=True):
                defined &= kind is not int or column == operand
            if self.takes_arrays:
                results = np.asarray(self.function(*operands)).astype(float, casting="same_kind")
                if results.shape != defined.shape:
                    raise ValueError(f"it gives {results.size} values for {defined.size} rows")
            else:
                found = [*map(self._on_numbers, *(each.tolist() for each in operands))]
                results = np.array(found, float)
                defined &= np.array([each is not None for each in found])
        return np.where(defined, results, np.nan), defined

    def _on_numbers(self, *operands: float) -> float | None:
        try:
            result = self.function(*operands)
            return None if isinstance(result, complex) else float(result)
        except (ArithmeticError, TypeError, ValueError):
            return None


def _attempt(primitive: Primitive, columns: Columns) -> tuple[Any, NDArray[np.bool_]]:
    """Any error may mean no more than that the function is written for the other form."""
    try:
        return primitive.values(columns)
    except Exception:
        return np.full(len(columns[0]), np.nan), np.zeros(len(columns[0]), bool)


def _in_its_form(on_numbers: Primitive, *, boolean: bool) -> Primitive | None:
    """Arrays are faster, and are used unless numbers give something else. They do for a guard such
    as `except ZeroDivisionError`, which arrays never reach."""
    on_arrays = replace(on_numbers, takes_arrays=True)
    ordinary = combinations(_ORDINARY, on_numbers.kinds)
    whole, defined = _attempt(on_arrays, ordinary)
    if not defined.any():
        return on_numbers if _attempt(on_numbers, ordinary)[1].any() else None
    if isinstance(on_numbers.function, np.ufunc):
        return on_arrays
    parts = [_attempt(on_arrays, part)[0] for part in np.hsplit(ordinary, [len(whole) // 2 + 1])]
    if not alike(whole, np.concatenate(parts)).all():
        raise ValueError("its value for a row depends on other rows, or on chance")
    edges = combinations(EDGES, on_numbers.kinds)
    expected, defined = _attempt(on_numbers, edges)
    if boolean:  # ~True is -2
        defined &= np.isin(expected, (0, 1))
    return (
        on_arrays if alike(_attempt(on_arrays, edges)[0], expected)[defined].all() else on_numbers
    )


def primitive_of(function: Callable[..., Any], types: Sequence[Any], *, boolean: bool) -> Primitive:
    """`types` are those of its operands in a typed set. With `boolean` all are truth values."""
    for number in (float, int):
        kinds = tuple(bool if boolean or each in (bool, np.bool_) else number for each in types)
        if found := _in_its_form(Primitive(function, kinds), boolean=boolean):
            return found
    raise ValueError("it gives no number, for numbers or for arrays")

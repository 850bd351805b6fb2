"""Python functions as the library's operators and loss."""

import ctypes
import inspect
from collections.abc import Callable, Mapping
from ctypes import POINTER, c_double, c_float, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.ctypeslib import as_array

from ._library import C, Handle, call

Function = Callable[..., Any]

_Floats = POINTER(c_float)
_Operator = ctypes.CFUNCTYPE(None, _Floats, _Floats, _Floats, c_size_t, c_void_p)
_Loss = ctypes.CFUNCTYPE(
    None, POINTER(c_double), POINTER(_Floats), c_size_t, _Floats, c_size_t, c_void_p
)


def _arity_of(function: Function) -> int:
    if isinstance(function, np.ufunc):
        return function.nin
    parameters = inspect.signature(function).parameters.values()
    return sum(each.default is each.empty for each in parameters)


def _copy(values: Any, count: int) -> Any:
    """A function may keep or change what it is given."""
    return as_array(values, (count,)).copy()


class Extensions:
    """Adds the functions to `settings`, and must outlive what is made from those.

    An exception cannot pass through the library, so the first is kept for `take_failure`.
    """

    def __init__(self, settings: Handle, operators: Mapping[str, Function], loss: Any) -> None:
        self.codes: dict[str, int] = {}
        self._failures: list[BaseException] = []
        self._callbacks: list[Any] = []
        for name, function in operators.items():
            code = ctypes.c_uint8()
            self._callbacks.append(self._operator(function))
            arity, callback = _arity_of(function), self._callbacks[-1]
            call("settings_add_operator", settings, name, arity, callback, None, ctypes.byref(code))
            self.codes[name] = code.value
        if callable(loss):
            self._callbacks.append(self._loss(loss))
            C.lineal_settings_set_loss(settings, self._callbacks[-1], None)

    def _guarded(self) -> Callable[[Any, int, Function, list[Any]], None]:
        failures = self._failures

        def apply(results: Any, count: int, function: Function, arguments: list[Any]) -> None:
            try:
                with np.errstate(all="ignore"):
                    as_array(results, (count,))[:] = np.nan if failures else function(*arguments)
            except BaseException as failure:
                failures.append(failure)

        return apply

    def _operator(self, function: Function) -> Any:
        apply = self._guarded()

        def operate(results: Any, a: Any, b: Any, count: int, _context: Any) -> None:
            apply(results, count, function, [_copy(each, count) for each in (a, b) if each])

        return _Operator(operate)

    def _loss(self, function: Function) -> Any:
        apply = self._guarded()

        def judge(losses: Any, outputs: Any, width: int, targets: Any, count: int, _: Any) -> None:
            values = np.array([_copy(outputs[output], count) for output in range(width)])
            apply(
                losses, count, function, [values if width > 1 else values[0], _copy(targets, count)]
            )

        return _Loss(judge)

    def take_failure(self) -> BaseException | None:
        first = self._failures[0] if self._failures else None
        self._failures.clear()
        return first

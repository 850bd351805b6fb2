"""Python functions as the library's operators and loss."""

import ctypes
import inspect
import re
import string
from collections.abc import Callable, Mapping
from ctypes import POINTER, c_double, c_float, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.ctypeslib import as_array

from ._library import C, Handle, call
from ._population import OPERATORS
from ._primitives import Primitive

Function = Callable[..., Any]

_Floats = POINTER(c_float)
_Operator = ctypes.CFUNCTYPE(None, _Floats, _Floats, _Floats, c_size_t, c_void_p)
_Loss = ctypes.CFUNCTYPE(
    None, POINTER(c_double), POINTER(_Floats), c_size_t, _Floats, c_size_t, c_void_p
)


def _arity_of(function: Function) -> int:
    if isinstance(function, np.ufunc):
        return function.nin
    if isinstance(function, Primitive):
        return len(function.kinds)
    parameters = inspect.signature(function).parameters.values()
    return sum(each.default is each.empty for each in parameters)


def _name_in_library(name: str, number: int) -> str:
    """The library takes only letters, and no name of its own operators."""
    if not isinstance(name, str) or not name.isidentifier():
        raise ValueError(f"an operator's name must be an identifier, and is {name!r}")
    if re.fullmatch("[A-Za-z]{3,31}", name) and name not in OPERATORS:
        return name
    return f"ownOperator{string.ascii_uppercase[number]}"


def _copy(values: Any, count: int) -> Any:
    """A function may keep or change what it is given."""
    return as_array(values, (count,)).copy()


class Extensions:
    """Adds the functions to `settings`, and must outlive what is made from those.

    An exception cannot pass through the library, so the first is kept for `take_failure`.
    """

    def __init__(self, settings: Handle, operators: Mapping[str, Function], loss: Any) -> None:
        self.codes: dict[str, int] = {}
        self.names: dict[str, str] = {}  # in the library
        self._failures: list[BaseException] = []
        self._callbacks: list[Any] = []
        for name, function in operators.items():
            self._add_operator(settings, name, function)
        if callable(loss):
            self._callbacks.append(self._loss(loss))
            C.lineal_settings_set_loss(settings, self._callbacks[-1], None)

    def _add_operator(self, settings: Handle, name: str, function: Function) -> None:
        known, code = _name_in_library(name, len(self.names)), ctypes.c_uint8()
        self._callbacks.append(self._operator(function))
        arity, callback = _arity_of(function), self._callbacks[-1]
        try:
            call(
                "settings_add_operator", settings, known, arity, callback, None, ctypes.byref(code)
            )
        except ValueError as error:
            raise ValueError(f"{name!r} cannot be an operator of your own: {error}") from None
        self.names[name], self.codes[name] = known, code.value

    def in_program(self, text: Any) -> Any:
        """Program text, with the library's names for the calls of these operators."""
        text = text.decode() if isinstance(text, bytes) and self.names else text
        if not isinstance(text, str) or not self.names:
            return text
        return re.sub(r"\w+(?=\s*\()", lambda found: self.names.get(found[0], found[0]), text)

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

"""Scoring populations that are bred elsewhere."""

import ctypes
import os
import threading
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _tables
from ._library import C, Handle, Programs, call, create, make_settings, notices, warn

#: Names by code. `if_less` and `if_greater` are the conditions `if a < b` and `if a > b`.
OPERATORS = (
    *("add", "sub", "mul", "div", "aq", "min", "max", "abs", "neg", "square", "sqrt", "exp"),
    *("log", "sin", "cos", "tanh", "pow", "copy", "if_less", "if_greater", "asin"),
)

#: A kind is 0 for a register, 1 for a feature and 2 for a constant. `indices` counts from 0, and
#: shares its bytes with `constants`.
INSTRUCTION = np.dtype(
    {
        "names": ["op", "destination", "kinds", "indices", "constants"],
        "formats": ["u1", "u1", "2u1", "2u4", "2f4"],
        "offsets": [0, 1, 2, 4, 4],
    }
)

_CONSTANT = 2


class Population(NamedTuple):
    """Program p is instructions[offsets[p]:offsets[p + 1]]."""

    instructions: NDArray[Any]
    offsets: NDArray[Any]

    @classmethod
    def parse(cls, programs: Sequence[str]) -> "Population":
        """From program text, a string for each program."""
        if isinstance(programs, str | bytes) or not isinstance(programs, Iterable):
            raise TypeError(f"give a list of programs, and not one {type(programs).__name__}")
        codes = []
        for number, text in enumerate(programs):
            if not isinstance(text, str | bytes):
                raise TypeError(f"program {number + 1} must be a string, and is {text!r}")
            try:
                handle = create("programs", "programs_parse", text, 2**32 - 1, None)
            except ValueError as error:
                raise ValueError(f"program {number + 1}: {error}") from None
            parsed = Programs.from_address(handle.address)
            size = parsed.offsets[parsed.count] * INSTRUCTION.itemsize
            codes.append(ctypes.string_at(parsed.instructions, size))
        offsets = np.cumsum([0, *map(len, codes)]) // INSTRUCTION.itemsize
        return cls(np.frombuffer(bytearray().join(codes), INSTRUCTION), offsets)


def _whole_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.size and (array.dtype.kind not in "iuf" or (array != np.floor(array)).any()):
        raise TypeError(f"{name} must hold whole numbers")
    return array


def _as_instructions(code: NDArray[Any]) -> NDArray[Any]:
    """NumPy gives `indices` and `constants` bytes of their own when it joins two arrays."""
    if code.ndim != 1 or code.dtype.names != INSTRUCTION.names:
        raise TypeError("instructions must be a flat array of lineal.INSTRUCTION")
    if code.dtype == INSTRUCTION:
        return np.ascontiguousarray(code)
    packed = np.zeros(len(code), INSTRUCTION)
    for field in ("op", "destination", "kinds", "indices"):
        np.copyto(packed[field], code[field], casting="equiv")
    np.copyto(packed["constants"], code["constants"], "equiv", where=code["kinds"] == _CONSTANT)
    return packed


def _checked(population: Population | Sequence[str]) -> Population:
    if not isinstance(population, Population):
        population = Population.parse(population)
    code = _as_instructions(np.asarray(population.instructions))
    offsets = _whole_numbers(population.offsets, "offsets")
    if offsets.ndim != 1 or not offsets.size or offsets.min() < 0 or offsets.max() > len(code):
        raise ValueError("offsets must lie within the instructions")
    return Population(code, np.ascontiguousarray(offsets, np.uintp))


def _relatives(parents: ArrayLike, count: int) -> NDArray[np.int32]:
    places = _whole_numbers(parents, "parents")
    if places.shape != (count,):
        raise ValueError("parents must have a value for each program")
    if count and (places.min() < -(2**31) or places.max() >= 2**31):
        raise ValueError("parents must be places in the last call, or -1")
    return np.ascontiguousarray(places, np.int32)


class Evaluator:
    """Scores one population after another on the rows of X, on every core.

    With `classes`, y holds class numbers from 0. `settings` are the command's flags by name, such
    as loss="absolute" or threads=4. It can be pickled, and a forked process starts its own workers.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, *, classes: int = 0, **settings: Any) -> None:
        if not isinstance(classes, int | np.integer) or not 0 <= classes < 2**31:
            raise ValueError(f"classes must be their number, or 0, and is {classes!r}")
        self._recipe = (np.array(X), np.array(y), int(classes), settings)
        self._rows: NDArray[np.uintp] | None = None
        warn(self._start())

    def _start(self) -> bytes:
        """Returns the notices, which only the process that made the evaluator shows."""
        X, y, classes, values = self._recipe
        table, settings = _tables.from_arrays(X, y, classes), make_settings(values)
        self._handle = create("evaluator", "evaluator_create", table, settings)
        self._all_rows: int = C.lineal_table_rows(table)
        self._process, self._lock = os.getpid(), threading.Lock()
        if self._rows is not None:
            self.set_rows(self._rows)
        idle = notices("evaluator", self._handle, settings) + _tables.idle_settings(values)
        return bytes(C.lineal_table_notes(table)) + idle

    def __getstate__(self) -> dict[str, Any]:
        return {"_recipe": self._recipe, "_rows": self._rows, "_process": None}

    def _here(self) -> Handle:
        if self._process != os.getpid():
            self._start()
        return self._handle

    def set_rows(self, rows: ArrayLike | None) -> None:
        """Uses these rows from now on, by their numbers; they may repeat. None means all."""
        handle = self._here()
        if rows is not None and not np.size(rows):
            raise ValueError("rows must not be empty")
        chosen = None if rows is None else np.arange(self._all_rows, dtype=np.uintp)[np.ravel(rows)]
        with self._lock:
            call("evaluator_set_rows", handle, chosen, 0 if chosen is None else len(chosen))
            self._rows = chosen

    def _evaluate(
        self, population: Population | Sequence[str], parents: ArrayLike | None, wanted: int
    ) -> NDArray[Any]:
        code, offsets = _checked(population)
        handle, count = self._here(), len(offsets) - 1
        relatives = None if parents is None else _relatives(parents, count)
        with self._lock:
            rows = self._all_rows if self._rows is None else len(self._rows)
            shape = [(count,), (count, max(self._recipe[2], 1), rows), (count, rows)][wanted]
            result = np.empty(shape, np.float32 if wanted else np.float64)
            results = [result if place == wanted else None for place in range(3)]
            call("evaluate", handle, code, offsets, count, relatives, *results)
        return result

    def losses(
        self, population: Population | Sequence[str], parents: ArrayLike | None = None
    ) -> NDArray[np.float64]:
        """Each program's mean loss, or infinity. `parents` is a hint for speed: for each program,
        the place of a relative in the last call, or -1."""
        return self._evaluate(population, parents, 0)

    def outputs(
        self, population: Population | Sequence[str], parents: ArrayLike | None = None
    ) -> NDArray[np.float32]:
        """By program and row; for classes by program, class and row."""
        outputs = self._evaluate(population, parents, 1)
        return outputs if self._recipe[2] else outputs[:, 0]

    def errors(
        self, population: Population | Sequence[str], parents: ArrayLike | None = None
    ) -> NDArray[np.float32]:
        """The loss by program and row, as lexicase selection needs it."""
        return self._evaluate(population, parents, 2)

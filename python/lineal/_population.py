"""Programs as packed records."""

import ctypes
from collections.abc import Iterable, Sequence
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import C, Handle, Programs, create

#: Names by code. `if_less` and `if_greater` are the conditions `if a < b` and `if a > b`.
OPERATORS: tuple[str, ...] = tuple(
    name.decode() for name in takewhile(bool, map(C.lineal_operator_name, count()))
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
        return parse_programs(as_list(programs), None)


def as_list(programs: Any) -> list[Any]:
    if isinstance(programs, str | bytes) or not isinstance(programs, Iterable):
        raise TypeError(f"give a list of programs, and not one {type(programs).__name__}")
    return list(programs)


def copy_of(handle: Handle) -> Population:
    """From the library's lineal_programs."""
    programs = Programs.from_address(handle.address)
    offsets = np.frombuffer(ctypes.string_at(programs.offsets, 8 * programs.count + 8), np.uintp)
    code = ctypes.string_at(programs.instructions, int(offsets[-1]) * INSTRUCTION.itemsize)
    return Population(np.frombuffer(bytearray(code), INSTRUCTION), offsets.astype(np.intp))


def parse_programs(programs: list[Any], settings: Handle | None) -> Population:
    codes = []
    for number, text in enumerate(programs):
        if not isinstance(text, str | bytes):
            raise TypeError(f"program {number + 1} must be a string, and is {text!r}")
        try:
            handle = create("programs", "programs_parse", text, 2**32 - 1, settings)
        except ValueError as error:
            raise ValueError(f"program {number + 1}: {error}") from None
        codes.append(copy_of(handle).instructions.tobytes())
    offsets = np.cumsum([0, *map(len, codes)]) // INSTRUCTION.itemsize
    return Population(np.frombuffer(bytearray().join(codes), INSTRUCTION), offsets)


def whole_numbers(values: ArrayLike, name: str) -> NDArray[Any]:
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


def checked(population: Population) -> Population:
    code = _as_instructions(np.asarray(population.instructions))
    offsets = whole_numbers(population.offsets, "offsets")
    if offsets.ndim != 1 or not offsets.size or offsets.min() < 0 or offsets.max() > len(code):
        raise ValueError("offsets must lie within the instructions")
    return Population(code, np.ascontiguousarray(offsets, np.uintp))

"""Trees, from DEAP, gplearn or text, as packed programs."""

import ctypes
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._library import Handle, call
from ._population import Population, copy_of

_read_nodes = ctypes.PyDLL(str(Path(__file__).with_name("_nodes.so"))).read_nodes
_read_nodes.argtypes = [*[ctypes.py_object] * 3, ctypes.c_void_p, ctypes.c_size_t]
_read_nodes.restype = None

# A lineal_node is read as one number, with its kind in the low half.
_CONSTANT, _END = 2, 3


class Converted(NamedTuple):
    """For each constant of the trees, `places` has its place among the operands of all programs."""

    population: Population
    places: NDArray[np.uintp]
    counts: NDArray[np.intp]  # of constants, by tree


def is_tree(program: Any) -> bool:
    if isinstance(program, str):
        return "=" not in program and not program.lstrip().startswith(("if ", "if(", "#"))
    return isinstance(program, list | tuple) or hasattr(program, "program")


def parse(
    texts: list[Any], settings: Handle, rename: Callable[[str], str] = str
) -> NDArray[np.uint64]:
    """The nodes of trees as text. `rename` gets the text of them all."""
    for number, text in enumerate(texts):
        if not isinstance(text, str) or not is_tree(text):
            raise TypeError(f"program {number + 1} must be a tree as text, as the first is")
    text = rename("".join(f"{' '.join(each.splitlines())}\n" for each in texts))
    nodes, count = np.empty(len(text.encode()) + 1, np.uint64), ctypes.c_size_t()
    call("trees_parse", text, settings, nodes, ctypes.byref(count))
    return nodes[: count.value]


def walk(trees: list[Any], width: int, resolve: Callable[[Any], int]) -> NDArray[np.uint64]:
    """The nodes of trees as objects. With `width` above 1, each holds a tree for each output."""
    if width > 1:
        trees = [[*chain(*(getattr(each, "program", each) for each in own))] for own in trees]
    lists = [getattr(tree, "program", tree) for tree in trees]
    for number, tree in enumerate(lists):
        if not isinstance(tree, list) or not tree:
            raise TypeError(f"program {number + 1} must be a tree, and is {tree!r}")
    nodes = np.zeros(sum(map(len, lists)) + len(lists), np.uint64)
    _read_nodes(lists, resolve, "value", nodes.ctypes.data, len(nodes))
    return nodes


def convert(nodes: NDArray[np.uint64], width: int, *, locate: bool = False) -> Converted:
    places, made = np.empty(len(nodes) * locate, np.uintp), ctypes.c_void_p()
    call("trees_convert", nodes, len(nodes), width, ctypes.byref(made), places if locate else None)
    population = copy_of(Handle("programs", made.value))
    kinds = nodes[: len(places)].astype(np.uint32)
    totals = np.cumsum(kinds == _CONSTANT)[kinds == _END]
    return Converted(population, places[kinds == _CONSTANT], np.diff(totals, prepend=0))

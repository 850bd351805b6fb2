"""Trees, from DEAP, gplearn or text, as packed programs."""

import ctypes
import numbers
from collections.abc import Mapping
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
_GPLEARN_NAMES = {"div": "near_div", "log": "near_log", "inv": "near_inv"}


class Converted(NamedTuple):
    """For each constant of the trees, `places` has its place among the operands of all programs."""

    population: Population
    places: NDArray[np.uintp]
    counts: NDArray[np.intp]  # of constants, by tree


def is_tree(program: Any) -> bool:
    if isinstance(program, str):
        return "=" not in program and not program.lstrip().startswith(("if ", "if(", "#"))
    return isinstance(program, list | tuple) or hasattr(program, "program")


class TreeReader:
    """`names` maps the caller's names to Lineal's, or to numbers."""

    def __init__(self, settings: Handle, names: Mapping[str, str | float]) -> None:
        self._settings, self._names = settings, names
        self._known: dict[tuple[str, int], int] = {}

    def _look_up(self, name: str, arity: int) -> int:
        node, operands = ctypes.c_uint64(), ctypes.c_size_t()
        try:
            call("node_named", name, self._settings, ctypes.byref(node), ctypes.byref(operands))
        except ValueError as error:
            raise ValueError(f"{error}; give it in Evaluator's `names` or `operators`") from None
        if operands.value != arity:
            raise ValueError(
                f"{name!r} takes {operands.value} operands in Lineal, and {arity} here"
            )
        return node.value

    def _resolve(self, node: Any) -> int:
        """gplearn's features are whole numbers. DEAP's keep their first name when renamed."""
        if isinstance(node, numbers.Integral):
            name, arity = f"X{node}", 0
        elif hasattr(node, "name") and hasattr(node, "arity"):
            name, arity = node.name, node.arity
        else:
            raise TypeError(f"a tree holds {node!r}, which is no node of DEAP's or gplearn's")
        usual = _GPLEARN_NAMES.get(name, name) if hasattr(node, "function") else name
        meant = self._names.get(getattr(node, "value", name), self._names.get(name, usual))
        key = (str(meant), arity)
        if key not in self._known:
            self._known[key] = self._look_up(*key)
        return self._known[key]

    def _parse(self, texts: list[Any]) -> NDArray[np.uint64]:
        for number, text in enumerate(texts):
            if not isinstance(text, str) or not is_tree(text):
                raise TypeError(f"program {number + 1} must be a tree as text, as the first is")
        text = "".join(f"{' '.join(each.splitlines())}\n" for each in texts)
        nodes, count = np.empty(len(text.encode()) + 1, np.uint64), ctypes.c_size_t()
        call("trees_parse", text, self._settings, nodes, ctypes.byref(count))
        return nodes[: count.value]

    def _walk(self, trees: list[Any], width: int) -> NDArray[np.uint64]:
        if width > 1:
            trees = [[*chain(*(getattr(each, "program", each) for each in own))] for own in trees]
        lists = [getattr(tree, "program", tree) for tree in trees]
        for number, tree in enumerate(lists):
            if not isinstance(tree, list) or not tree:
                raise TypeError(f"program {number + 1} must be a tree, and is {tree!r}")
        nodes = np.zeros(sum(map(len, lists)) + len(lists), np.uint64)
        _read_nodes(lists, self._resolve, "value", nodes.ctypes.data, len(nodes))
        return nodes

    def convert(self, trees: list[Any], width: int, *, locate: bool = False) -> Converted:
        """With `width` above 1, each of `trees` holds one for each output."""
        nodes = self._parse(trees) if isinstance(trees[0], str) else self._walk(trees, width)
        places, made = np.empty(len(nodes) * locate, np.uintp), ctypes.c_void_p()
        call(
            "trees_convert",
            nodes,
            len(nodes),
            width,
            ctypes.byref(made),
            places if locate else None,
        )
        population = copy_of(Handle("programs", made.value))
        kinds = nodes[: len(places)].astype(np.uint32)
        totals = np.cumsum(kinds == _CONSTANT)[kinds == _END]
        return Converted(population, places[kinds == _CONSTANT], np.diff(totals, prepend=0))

"""What the names in a caller's trees stand for."""

import builtins
import ctypes
import functools
import math
import numbers
import operator
import re
from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from ._extensions import Function
from ._library import Handle, call, warn
from ._matching import MOST_OPERANDS, matching_name
from ._population import OPERATORS
from ._primitives import primitive_of

_ADVICE = "give Evaluator the primitive set as `primitives`, or the name in `names` or `operators`"
_MOST_OWN_OPERANDS = 2
_FROM_DEAP = ("protectedDiv", "if_then_else")
_BITWISE = ("and_", "or_", "xor")
_TOKEN = re.compile(r"[^\s(),]+")


def _meaning_of(function: Function, types: list[Any], *, boolean: bool) -> str | Function:
    """Lineal's name for the function, or else an operator that calls it."""
    if 1 <= len(types) <= MOST_OPERANDS:
        primitive = primitive_of(function, types, boolean=boolean)
        if name := matching_name(primitive, boolean=boolean):
            return name
        if len(types) <= _MOST_OWN_OPERANDS and not boolean:
            return primitive
    raise ValueError(
        "it is none of Lineal's functions, and "
        + ("the loss 'hamming' runs no others" if boolean else "others must take 1 or 2 operands")
    )


def read_primitives(
    primitives: Any, given: Container[str], *, boolean: bool
) -> tuple[dict[str, str], dict[str, Function]]:
    """From a primitive set of DEAP's: the names that Lineal has another name for, and the functions
    that it must call. Those that are `given` some other way are left out."""
    if not all(hasattr(primitives, each) for each in ("arguments", "context", "terminals")):
        raise TypeError(f"primitives must be a primitive set of DEAP's, and is {primitives!r}")
    features = {name: f"f{number}" for number, name in enumerate(primitives.arguments, 1)}
    names: dict[str, str] = {}
    operators: dict[str, Function] = {}
    groups = (*primitives.terminals.values(), *primitives.primitives.values())
    for name, node in {node.name: node for group in groups for node in group}.items():
        if name in given:
            continue
        meant = primitives.context.get(name)
        try:
            if hasattr(node, "args"):
                if not callable(meant):
                    raise ValueError("the set has no function for it, as for an ADF")
                meant = _meaning_of(meant, node.args, boolean=boolean)
                if isinstance(meant, str):
                    names[name] = meant
                else:
                    operators[name] = meant
            elif name in primitives.context:
                if not isinstance(meant, numbers.Real | np.bool_) or not math.isfinite(meant):
                    raise ValueError("a terminal must be a finite number")
                names[name] = repr(float(meant))
            elif isinstance(node.value, str) and node.value in features:
                names[name] = features[node.value]  # its name before renameArguments
        except ValueError as error:
            raise ValueError(f"Lineal cannot run the primitive {name!r}: {error}") from None
    return names | features, operators


@functools.lru_cache(maxsize=256)
def _name_for_gplearn(function: Function, arity: int, *, boolean: bool) -> str:
    meant = _meaning_of(function, [float] * arity, boolean=boolean)
    if not isinstance(meant, str):
        raise ValueError("it is none of Lineal's functions; give it in Evaluator's `operators`")
    return meant


def _is_python_s(name: str) -> bool:
    """Python's inv turns bits over, and Lineal's is 1 / a."""
    return name != "inv" and any(hasattr(each, name) for each in (builtins, math, operator, np))


class TreeNames:
    """`names` is the caller's map to Lineal's operators, to other names or to numbers. `own` has
    the library's name for each of the caller's operators, and `primitives` is from a primitive set.
    """

    def __init__(
        self,
        settings: Handle,
        names: Mapping[str, str | float],
        own: Mapping[str, str],
        primitives: Mapping[str, str],
        *,
        boolean: bool,
    ) -> None:
        targets = {name: f"lineal_{name}" for name in OPERATORS} | dict(own)
        self._meanings = ({"if_then_else": "mux"} if boolean else {}) | {**primitives, **own}
        self._meanings |= {name: targets.get(str(to), str(to)) for name, to in names.items()}
        self._settings, self._boolean = settings, boolean
        self._known: dict[tuple[str, int], int] = {}
        self._warned = False
        self.features_are_truths = False

    def _note_guess(self) -> None:
        if not self._warned:
            warn(
                b"protectedDiv is taken for DEAP's, which gives 1 where the divisor is 0. Give "
                b"Evaluator the primitive set as `primitives` to have your own function tried."
            )
        self._warned = True

    def in_text(self, text: str) -> str:
        """A tree as text, in the library's names."""
        if self._meanings:
            text = _TOKEN.sub(lambda found: self._meanings.get(found[0], found[0]), text)
        if "protectedDiv(" in text and "protectedDiv" not in self._meanings:
            self._note_guess()
        return text

    def _by_name_alone(self, node: Any) -> str:
        """DEAP's nodes do not hold their functions."""
        name: str = node.name
        if not node.arity:
            if re.fullmatch(r"f\d+", name):
                raise ValueError(f"DEAP counts from f0 and Lineal from f1, so for {name} {_ADVICE}")
        elif name not in _FROM_DEAP and not _is_python_s(name):
            raise ValueError(f"{name!r} is no function of Python's or DEAP's; {_ADVICE}")
        elif name in _BITWISE and not self.features_are_truths and set(node.args) != {bool}:
            raise ValueError(f"Python's {name} works on the bits of whole numbers; {_ADVICE}")
        elif name == "protectedDiv":
            self._note_guess()
        return name

    def _name_of(self, node: Any) -> str:
        """A renamed argument of DEAP's has its new name as its value."""
        for name in (getattr(node, "value", node.name), node.name):
            if name in self._meanings:
                return self._meanings[name]
        if not hasattr(node, "function"):
            return self._by_name_alone(node)
        try:
            return _name_for_gplearn(node.function, node.arity, boolean=self._boolean)
        except ValueError as error:
            raise ValueError(f"Lineal cannot run the function {node.name!r}: {error}") from None

    def _look_up(self, name: str, arity: int) -> int:
        node, operands = ctypes.c_uint64(), ctypes.c_size_t()
        try:
            call("node_named", name, self._settings, ctypes.byref(node), ctypes.byref(operands))
        except ValueError as error:
            raise ValueError(f"{error}; {_ADVICE}") from None
        if operands.value != arity:
            raise ValueError(
                f"{name.removeprefix('lineal_')!r} takes {operands.value} operands in Lineal, "
                f"and {arity} here"
            )
        return node.value

    def resolve(self, node: Any) -> int:
        """The bits of its lineal_node. gplearn's features are whole numbers."""
        if isinstance(node, numbers.Integral):
            key = (self._meanings.get(f"X{node}", f"X{node}"), 0)
        elif hasattr(node, "name") and hasattr(node, "arity"):
            key = (self._name_of(node), node.arity)
        else:
            raise TypeError(f"a tree holds {node!r}, which is no node of DEAP's or gplearn's")
        if key not in self._known:
            self._known[key] = self._look_up(*key)
        return self._known[key]

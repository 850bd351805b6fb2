"""Finding which of Lineal's functions computes what a Python function does, by trying both."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _tables, _trees
from ._library import call, create, make_settings
from ._primitives import EDGES, Primitive, alike, combinations

# Names in trees by their number of operands, the cheapest first.
_LOGICAL = {
    1: ["lineal_copy", "lineal_not"],
    2: [f"lineal_{name}" for name in ("and", "or", "xor", "nand", "nor")],
    3: ["mux"],
}
_NUMERIC = {
    1: [f"lineal_{name}" for name in ("abs", "neg", "square", "sqrt", "exp", "log")]
    + [f"lineal_{name}" for name in ("sin", "cos", "tanh", "asin")]
    + ["sqrt", "log", "asin", "tan", "inv", "sig", "near_log", "near_inv"],
    2: [f"lineal_{name}" for name in ("add", "sub", "mul", "div", "aq", "min", "max", "pow")]
    + ["min", "max", "minimum", "maximum", "pow", "lt", "near_div"],
    3: ["if_then_else"],
}
MOST_OPERANDS = max(_NUMERIC)

_MODERATE = 100
_PARTNERS = 4


def _operands(kinds: tuple[type, ...]) -> NDArray[np.float32]:
    """A column for each. Guards lie at powers of ten, at round numbers, at the poles of tan and
    where operands are equal, so there are values on both sides of those."""
    draw = np.random.default_rng(0)
    sizes = np.outer(10.0 ** np.arange(-36, 19), (0.99, 1.01, 3)).ravel()
    sizes = np.concatenate(
        [sizes, np.arange(1, 81) / 8, np.arange(11, 101), np.pi / 2 * np.arange(5)]
    )
    values = np.concatenate([sizes, -sizes, draw.normal(0, 3, 200)])
    blocks = [combinations(EDGES, kinds), np.tile(values, (len(kinds), 1))]
    for place in range(len(kinds)):
        for partners in (EDGES, values):
            block = draw.choice(partners, (len(kinds), _PARTNERS * len(values)))
            block[place] = np.tile(values, _PARTNERS)
            blocks.append(block)
    columns = np.hstack(blocks)
    for column, kind in zip(columns, kinds, strict=True):
        if kind is not float:
            whole = np.nan_to_num(column).clip(-_MODERATE, _MODERATE).round()
            column[:] = column > 0 if kind is bool else whole
    return columns.astype(np.float32)


def _outputs(names: list[str], columns: NDArray[np.float32]) -> NDArray[np.float32]:
    """A table holds finite numbers, so each operand is the product of three features."""
    large = np.finfo(np.float32).max
    features: list[NDArray[Any]] = []
    operands = []
    for column in columns:
        operands.append("mul(mul(f{}, f{}), f{})".format(*(len(features) + np.arange(1, 4))))
        finite = np.isfinite(column)
        sign = np.where(np.isnan(column), 0, np.copysign(1, column))
        features += [np.where(finite, abs(column), large), np.where(finite, 1, large), sign]
    settings = make_settings({"threads": 1, "pin": False})
    table = _tables.from_arrays(np.column_stack(features), np.zeros(columns.shape[1]), 0)
    nodes = _trees.parse([f"{name}({', '.join(operands)})" for name in names], settings)
    code, offsets = _trees.convert(nodes, 1).population
    outputs = np.empty((len(names), columns.shape[1]), np.float32)
    evaluator = create("evaluator", "evaluator_create", table, settings)
    call("evaluate", evaluator, code, offsets, len(names), None, None, outputs, None)
    return outputs


@functools.cache
def _trials(kinds: tuple[type, ...]) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    columns, names = _operands(kinds), _LOGICAL[len(kinds)] + _NUMERIC[len(kinds)]
    return columns, dict(zip(names, _outputs(names, columns), strict=True))


def matching_name(primitive: Primitive, *, boolean: bool) -> str | None:
    """Where the function has no value, Lineal's must not be finite. One that already differs on
    moderate numbers is spared the others, on which it might run for long."""
    columns, outputs = _trials(primitive.kinds)
    names = _LOGICAL[len(columns)] if boolean else [*outputs]
    moderate = (abs(columns) <= _MODERATE).all(axis=0)
    for rows in (moderate, ~moderate):
        if names and rows.any():
            expected, defined = primitive.values(columns[:, rows])
            found = {name: outputs[name][rows] for name in names}
            names = [
                name
                for name, ours in found.items()
                if np.where(defined, alike(ours, expected), ~np.isfinite(ours)).all()
            ]
    return names[0] if names else None

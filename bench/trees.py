"""Lineal under other people's GP, against NumPy. Each side has one thread.

score    500 DEAP trees on 1,000 rows, against gp.compile
run      a whole DEAP run with epsilon-lexicase on TABLE, such as the concrete strength table
boolean  500 programs on 2^20 cases, against NumPy on packed bits
truth    `lineal run` on the truth tables of the 11-multiplexer and even-5-parity"""

import argparse
import itertools
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from deap import algorithms, base, creator, gp

import lineal
from lineal._library import COMMAND

TREES = 500
creator.create("Loss", base.Fitness, weights=(-1.0,))
creator.create("Tree", gp.PrimitiveTree, fitness=creator.Loss)


def compare(name: str, repeats: int, theirs: Callable[[], Any], ours: Callable[[], Any]) -> None:
    seconds: list[list[float]] = [[], []]
    for _, (times, side) in itertools.product(
        range(repeats), zip(seconds, (theirs, ours), strict=True)
    ):
        start = time.perf_counter()
        side()
        times.append(time.perf_counter() - start)
    ratios = [a / b for a, b in zip(*seconds, strict=True)]
    numpy, own = (1e3 * median(times) for times in seconds)
    print(f"{name}: NumPy {numpy:.1f} ms, Lineal {own:.2f} ms: ", end="")
    print(f"{median(ratios):.1f}x [{min(ratios):.1f}, {max(ratios):.1f}]", flush=True)


def protected_div(a: Any, b: Any) -> Any:
    return np.where(b == 0, 1, np.divide(a, b))


def arithmetic(features: int) -> gp.PrimitiveSet:
    primitives = gp.PrimitiveSet("y", features)
    for function in (np.add, np.subtract, np.multiply, protected_div):
        primitives.addPrimitive(function, 2)
    for function in (np.negative, np.sin, np.cos):
        primitives.addPrimitive(function, 1)
    primitives.addEphemeralConstant("number", partial(random.uniform, -1, 1))
    return primitives


def grow(primitives: gp.PrimitiveSet, least: int = 2, most: int = 6) -> list[Any]:
    return [creator.Tree(gp.genHalfAndHalf(primitives, least, most)) for _ in range(TREES)]


def numpy_errors(tree: Any, primitives: gp.PrimitiveSet, columns: Any, y: Any) -> Any:
    return np.square(gp.compile(tree, primitives)(*columns) - y)


def score(_: argparse.Namespace) -> None:
    """NumPy gets float32 too. No cache carries over from one repeat to the next."""
    X = np.random.default_rng(1).uniform(-1, 1, (1000, 5)).astype(np.float32)
    y, columns, primitives = X[:, 0] * X[:, 1] + X[:, 2], [*X.T.copy()], arithmetic(5)
    trees = grow(primitives)
    evaluator = lineal.Evaluator(X, y, primitives=primitives, threads=1, memo=False)

    def theirs() -> list[float]:
        return [numpy_errors(tree, primitives, columns, y).mean() for tree in trees]

    agree = np.isclose(theirs(), evaluator.losses(trees), rtol=1e-3).mean()
    name = f"{sum(map(len, trees)) / TREES:.0f} nodes a tree, {agree:.1%} of the losses agree"
    compare(name, 21, theirs, lambda: evaluator.losses(trees))


def deviation(errors: Any) -> Any:
    return np.median(np.abs(errors - np.median(errors, axis=-1, keepdims=True)), axis=-1)


def numpy_lexicase(errors: Any, count: int, epsilon: str, draw: np.random.Generator) -> list[int]:
    """Vectorised over the programs. Like Lineal, it stops once those that are left are alike."""
    kinds = np.array([hash(each.tobytes()) for each in errors])
    errors = np.ascontiguousarray(np.nan_to_num(errors.T, nan=1e30, posinf=1e30))
    fixed, picks = deviation(errors) if epsilon == "population" else None, []
    for _ in range(count):
        left = np.arange(errors.shape[1])
        for case in draw.permutation(len(errors)):
            own = errors[case, left]
            left = left[own <= own.min() + (deviation(own) if fixed is None else fixed[case])]
            if (kinds[left] == kinds[left[0]]).all():
                break
        picks.append(left[draw.integers(len(left))])
    return picks


def clone(tree: Any) -> Any:
    copy = creator.Tree(tree)
    copy.__dict__.update(errors=getattr(tree, "errors", None))
    copy.fitness.wvalues = tree.fitness.wvalues
    return copy


def evolve(primitives: gp.PrimitiveSet, select: Callable[[list[Any]], Any]) -> None:
    """Both sides copy trees without DEAP's deepcopy, which would take longer than all of Lineal."""
    random.seed(1)
    toolbox = base.Toolbox()
    toolbox.register("clone", clone)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("grow", gp.genFull, min_=0, max_=2)
    toolbox.register("mutate", gp.mutUniform, expr=toolbox.grow, pset=primitives)
    trees = grow(primitives, 1, 4)
    for _ in range(30):
        parents = [trees[place] for place in select(trees)]
        offspring = algorithms.varAnd(parents, toolbox, 0.7, 0.2)
        trees = [
            new if len(new) <= 60 else old for old, new in zip(parents, offspring, strict=True)
        ]


def run(options: argparse.Namespace) -> None:
    """NumPy evaluates only the trees that have changed."""
    table = np.loadtxt(options.table, np.float32, delimiter=",", skiprows=1)
    X, y = table[:, :-1], table[:, -1].copy()
    primitives, columns = arithmetic(X.shape[1]), [*X.T.copy()]

    def theirs(epsilon: str) -> None:
        draw = np.random.default_rng(1)

        def select(trees: list[Any]) -> list[int]:
            for tree in trees:
                if not tree.fitness.valid:
                    tree.errors = numpy_errors(tree, primitives, columns, y).astype(
                        np.float32, copy=False
                    )
                    tree.fitness.values = (tree.errors.mean(),)
            return numpy_lexicase(np.array([tree.errors for tree in trees]), TREES, epsilon, draw)

        evolve(primitives, select)

    def ours(epsilon: str) -> None:
        evaluator = lineal.Evaluator(X, y, primitives=primitives, threads=1)

        def select(trees: list[Any]) -> Any:
            errors = evaluator.errors(trees)
            for tree, loss in zip(trees, errors.mean(axis=1).tolist(), strict=True):
                tree.fitness.wvalues = (-loss,)
            return evaluator.lexicase(errors, TREES, epsilon=epsilon).tolist()

        evolve(primitives, select)

    for epsilon in ("auto", "population"):
        compare(f"epsilon {epsilon}", 3, partial(theirs, epsilon), partial(ours, epsilon))


def boolean(_: argparse.Namespace) -> None:
    """NumPy's trees are compiled beforehand, and Lineal's conversion is counted."""
    inputs = 20
    X = (np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1).astype(bool)
    y = X[np.arange(len(X)), 4 + X[:, :4] @ 2 ** np.arange(4)]
    primitives = gp.PrimitiveSet("y", inputs)
    for name, function in (
        ("and_", np.bitwise_and),
        ("or_", np.bitwise_or),
        ("xor", np.bitwise_xor),
    ):
        primitives.addPrimitive(function, 2, name)
    primitives.addPrimitive(np.invert, 1, "not_")
    *columns, target = (np.packbits(each).view(np.uint64) for each in (*X.T, y))
    evaluator = lineal.Evaluator(X, y, primitives=primitives, loss="hamming", threads=1, memo=False)

    def theirs(functions: list[Any]) -> list[float]:
        return [np.bitwise_count(each(*columns) ^ target).sum() / len(y) for each in functions]

    for least, most in ((2, 6), (4, 8)):
        trees = grow(primitives, least, most)
        functions = [gp.compile(tree, primitives) for tree in trees]
        if theirs(functions) != evaluator.losses(trees).tolist():
            raise SystemExit("the losses differ")
        name = f"depths {least} to {most}, {sum(map(len, trees)) / TREES:.0f} nodes a tree"
        compare(name, 21, partial(theirs, functions), partial(evaluator.losses, trees))


def truth(_: argparse.Namespace) -> None:
    problems: dict[str, tuple[int, Callable[[Any], int]]] = {
        "11-multiplexer": (11, lambda row: row[3 + row[0] + 2 * row[1] + 4 * row[2]]),
        "even-5-parity": (5, lambda row: 1 - sum(row) % 2),
    }
    for name, (inputs, function) in problems.items():
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            rows = [(*row, function(row)) for row in itertools.product((0, 1), repeat=inputs)]
            np.savetxt(path, rows, "%d", ",")
            command = [COMMAND, "run", path, "--json", "--quiet", "--threads=1"]
            runs = [
                json.loads(subprocess.check_output([*command, f"--seed={seed}"]))
                for seed in range(1, 21)
            ]
        solved = sum(each["train"]["loss"] == 0 for each in runs)
        seconds, size = (
            median(each["seconds"] for each in runs),
            median(each["best"]["length"] for each in runs),
        )
        print(f"{name}: {solved} of {len(runs)} seeds; medians {seconds:.2f} s and size {size}")


def main() -> None:
    parts = {part.__name__: part for part in (score, run, boolean, truth)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("table")
    parser.add_argument("--parts", nargs="+", choices=parts, default=[*parts])
    options = parser.parse_args()
    for name in options.parts:
        print(f"== {name}")
        random.seed(1)
        with np.errstate(all="ignore"):
            parts[name](options)


if __name__ == "__main__":
    main()

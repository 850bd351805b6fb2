"""Lineal, pyoperon and gplearn on the same programs, rows and threads, in turn in one process.

Programs are trees, so nothing in them repeats. Rates count operators and not leaves. Lineal's reuse
is off, so its executed and nominal instructions are the same. Converting programs is not timed.
"""

import argparse
import random
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import pyoperon
from gplearn._program import _Program
from gplearn.fitness import _fitness_map
from gplearn.functions import _Function, _function_map

import lineal

FEATURES, OPERATORS = 10, 100
LANGUAGES = {
    "add,sub,mul,div": ["add", "sub", "mul", "div"],
    "add,sub,mul": ["add", "sub", "mul"],
    "with sin,exp,log": ["add", "sub", "mul", "div", "sin", "exp", "log"],
    "with sin,cos,tanh,exp": ["add", "sub", "mul", "div", "sin", "cos", "tanh", "exp"],
}
SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "div": "/"}

# Unguarded, which is faster than gplearn's own versions, and without their thresholds.
GPLEARN = _function_map | {
    "div": _Function(np.divide, "div", 2),
    "exp": _Function(np.exp, "exp", 1),
    "tanh": _Function(np.tanh, "tanh", 1),
    "log": _Function(lambda x: np.log(np.abs(x)), "log", 1),
}

# A feature's number, or an operator's name and its operands.
Tree = int | tuple[Any, ...]
Timed = Callable[[], object]


def grow(draw: random.Random, names: list[str], operators: int) -> Tree:
    if not operators:
        return draw.randrange(FEATURES)
    name = draw.choice(names)
    if name not in SYMBOLS:
        return name, grow(draw, names, operators - 1)
    if operators == 1:  # x - x would only test how each tool guards a division
        return name, *draw.sample(range(FEATURES), 2)
    left = draw.randrange(operators)
    return name, grow(draw, names, left), grow(draw, names, operators - 1 - left)


def lineal_text(tree: Tree, lines: list[str], register: int = 1) -> str:
    if isinstance(tree, int):
        return f"f{tree + 1}"
    operands: list[str] = []
    for child in tree[1:]:
        operands.append(lineal_text(child, lines, register + sum(x[0] == "r" for x in operands)))
    lines.append(f"r[{register}] = {tree[0]}({', '.join(operands)})")
    return f"r[{register}]"


def infix(tree: Tree) -> str:
    if isinstance(tree, int):
        return f"X{tree + 1}"
    if tree[0] in SYMBOLS:
        return f"({infix(tree[1])} {SYMBOLS[tree[0]]} {infix(tree[2])})"
    return f"{tree[0]}({infix(tree[1])})"


def operon_tree(tree: Tree, hashes: dict[str, int]) -> Any:
    """Its parser lacks the logarithm of the magnitude, which is Lineal's."""
    nodes = pyoperon.InfixParser.Parse(infix(tree), hashes).Nodes
    logabs = pyoperon.Node(pyoperon.NodeType.Logabs)
    return pyoperon.Tree([logabs if node.Name == "log" else node for node in nodes]).UpdateNodes()


def prefix(tree: Tree) -> list[Any]:
    if isinstance(tree, int):
        return [tree]
    return [GPLEARN[tree[0]], *(node for child in tree[1:] for node in prefix(child))]


def lineal_population(trees: list[Tree]) -> lineal.Population:
    programs: list[list[str]] = [[] for _ in trees]
    for tree, lines in zip(trees, programs, strict=True):
        lineal_text(tree, lines)
    return lineal.Population.parse(["\n".join(lines) for lines in programs])


def lineal_arm(
    trees: list[Tree], X: Any, y: Any, threads: int, **speed: str
) -> tuple[Any, dict[str, Timed]]:
    evaluator = lineal.Evaluator(
        X, y, threads=threads, cache=False, memo=False, skip_introns=False, **speed
    )
    population = lineal_population(trees)
    return evaluator.outputs(population), {"losses": partial(evaluator.losses, population)}


def spread(
    function: Callable[[Any], object], items: list[Any], pool: ThreadPoolExecutor, threads: int
) -> object:
    if threads == 1:
        return [*map(function, items)]
    return [*pool.map(lambda k: [*map(function, items[k::threads])], range(threads))]


def operon_arm(trees: list[Tree], X: Any, y: Any, threads: int) -> tuple[Any, dict[str, Timed]]:
    """Its fastest path counts, even EvaluateTrees, which computes no loss."""
    values = np.asfortranarray(np.column_stack([X, y]))
    dataset = pyoperon.Dataset(values)
    variables = sorted(dataset.Variables, key=lambda variable: variable.Index)
    hashes = {f"X{k + 1}": variable.Hash for k, variable in enumerate(variables)}
    parsed = [operon_tree(tree, hashes) for tree in trees]
    rows, problem, table = (
        pyoperon.Range(0, len(y)),
        pyoperon.Problem(dataset),
        pyoperon.DispatchTable(),
    )
    problem.TrainingRange, problem.Target = rows, variables[-1]
    problem.InputHashes = [variable.Hash for variable in variables[:-1]]
    metric = pyoperon.MSE()
    evaluator = pyoperon.Evaluator(problem, table, metric, False)
    individuals = [pyoperon.Individual() for _ in parsed]
    for individual, tree in zip(individuals, parsed, strict=True):
        individual.Genotype = tree
    outputs = np.empty(len(trees) * len(y), np.float32)
    whole = partial(pyoperon.EvaluateTrees, parsed, dataset, rows, outputs, threads)
    whole()
    score, pool = partial(evaluator, pyoperon.RandomGenerator(1)), ThreadPoolExecutor(threads)
    paths: dict[str, Timed] = {
        "EvaluateTrees": whole,
        # The default argument keeps alive what the evaluator points to.
        "Evaluator": lambda _=(problem, table, metric, dataset, values): spread(
            score, individuals, pool, threads
        ),
    }
    return outputs.reshape(len(trees), -1).copy(), paths


def gplearn_arm(trees: list[Tree], X: Any, y: Any, threads: int) -> tuple[Any, dict[str, Timed]]:
    metric, X, weights = _fitness_map["mse"], np.asfortranarray(X), np.ones(len(y))
    programs = [
        _Program([], {}, (2, 6), "grow", FEATURES, None, metric, 0, 0, None, program=prefix(tree))
        for tree in trees
    ]
    outputs = np.array([program.execute(X) for program in programs])
    pool = ThreadPoolExecutor(threads)
    return outputs, {
        "raw_fitness": partial(
            spread, lambda p: p.raw_fitness(X, y, weights), programs, pool, threads
        )
    }


def agreement(found: Any, expected: Any) -> float:
    """The share of finite outputs within 1%. The tools round differently and guard divisions
    differently, and deep trees magnify that on some rows."""
    finite = np.isfinite(expected)
    return float(np.isclose(found[finite], expected[finite], rtol=1e-2, atol=1e-4).mean())


def seconds_of(timed: Timed) -> float:
    """After a call that warms the caches, and a pause in which other tools' workers fall asleep."""
    time.sleep(0.002)
    timed()
    start, calls = time.perf_counter(), 0
    while not calls or time.perf_counter() - start < 0.02:
        timed()
        calls += 1
    return (time.perf_counter() - start) / calls


def compare(language: str, rows: int, threads: int, repeats: int, **speed: str) -> None:
    draw = random.Random(1)
    trees = [
        grow(draw, LANGUAGES[language], OPERATORS) for _ in range(min(1000, 2_000_000 // rows))
    ]
    data = np.random.default_rng(1).uniform(0.5, 1.5, (rows, FEATURES + 1)).astype(np.float32)
    arms = [
        arm(trees, data[:, :-1], data[:, -1], threads)
        for arm in (partial(lineal_arm, **speed), operon_arm, gplearn_arm)
    ]
    agreements = [agreement(outputs, arms[0][0]) for outputs, _ in arms[1:]]
    if min(agreements) < 0.85:
        raise SystemExit(f"the outputs do not agree: {agreements}")
    paths = [(name, timed) for _, arm in arms for name, timed in arm.items()]
    times: dict[str, list[float]] = {name: [] for name, _ in paths}
    for _ in range(repeats):
        for name, timed in draw.sample(paths, len(paths)):
            times[name].append(seconds_of(timed))
    fastest = [min(arm, key=lambda name: median(times[name])) for _, arm in arms]
    rates = [len(trees) * OPERATORS * rows / median(times[name]) * 1e-9 for name in fastest]
    ratios = [sorted(np.divide(times[name], times["losses"])) for name in fastest[1:]]
    print(
        f"{language:22}{rows:8}{threads:8}{rates[0]:8.2f}{rates[1]:8.2f}{rates[2]:8.2f}"
        f"{median(ratios[0]):8.1f}x [{ratios[0][0]:.1f}, {ratios[0][-1]:.1f}]"
        f"{median(ratios[1]):8.1f}x"
        f"{agreements[0]:8.1%}{agreements[1]:8.1%}  {fastest[1]}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 1000, 10_000, 100_000])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--backend", default="auto", help="of Lineal; vector is its interpreter")
    parser.add_argument("--isa", default="auto", help="of Lineal")
    parser.add_argument("--operators", nargs="+", choices=LANGUAGES, default=[*LANGUAGES])
    options = parser.parse_args()
    speed = {"backend": options.backend, "isa": options.isa}
    jit = [name for name in dir(pyoperon) if "jit" in name.lower()]
    print(pyoperon.Version().splitlines()[0], f"\nJIT exposed: {jit or 'none'}")
    print(f"Trees of {OPERATORS} operators. G executed operators times rows a second; Lineal's")
    print("speed over Operon's [least, most] and gplearn's; outputs that agree; Operon's best path")
    print(f"{'operators':22}    rows threads  Lineal  Operon gplearn")
    with warnings.catch_warnings(action="ignore"):
        for language in options.operators:
            for rows in options.rows:
                for threads in options.threads:
                    compare(language, rows, threads, options.repeats, **speed)


if __name__ == "__main__":
    main()

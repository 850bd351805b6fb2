"""DEAP breeds expression trees, and Lineal scores each generation in one call."""

import operator
import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from deap import algorithms, base, creator, gp, tools

import lineal


def program_of(tree: gp.PrimitiveTree) -> str:
    """A subtree that has k values waiting before it is computed in register k + 1."""
    lines = []

    def write(nodes: Iterator[Any], register: int) -> str:
        node = next(nodes)
        if not node.arity:
            return str(node.value)
        operands = [write(nodes, register + place) for place in range(node.arity)]
        lines.append(f"r[{register}] = {node.name}({', '.join(operands)})")
        return f"r[{register}]"

    root = write(iter(tree), 1)
    return "\n".join(lines or [f"r[1] = {root}"])


def make_toolbox() -> base.Toolbox:
    primitives = gp.PrimitiveSet("y", 2)
    primitives.renameArguments(ARG0="f1", ARG1="f2")
    for function in (operator.add, operator.sub, operator.mul):
        primitives.addPrimitive(function, 2)
    primitives.addTerminal(1.0)
    creator.create("Loss", base.Fitness, weights=(-1.0,))
    creator.create("Tree", gp.PrimitiveTree, fitness=creator.Loss)
    toolbox = base.Toolbox()
    toolbox.register("grow", gp.genHalfAndHalf, pset=primitives, min_=1, max_=3)
    toolbox.register("mate", gp.cxOnePoint)
    toolbox.register("mutate", gp.mutUniform, expr=lambda **_: toolbox.grow(), pset=primitives)
    for name in ("mate", "mutate"):
        toolbox.decorate(name, gp.staticLimit(len, 40))
    return toolbox


def main() -> None:
    random.seed(1)
    X = np.random.default_rng(1).uniform(-1, 1, (10_000, 2))
    y = X[:, 0] ** 2 * X[:, 1] + X[:, 0] - 1
    evaluator = lineal.Evaluator(X, y)
    toolbox = make_toolbox()
    trees = [creator.Tree(toolbox.grow()) for _ in range(300)]
    best = tools.HallOfFame(1)
    for _ in range(30):
        for tree, loss in zip(trees, evaluator.losses([*map(program_of, trees)]), strict=True):
            tree.fitness.values = (loss,)
        best.update(trees)
        trees = algorithms.varAnd(tools.selTournament(trees, len(trees), 5), toolbox, 0.7, 0.3)
    print(f"{best[0]}\nmean squared error {best[0].fitness.values[0]:.3g}")


if __name__ == "__main__":
    main()

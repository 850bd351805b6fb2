"""An ordinary DEAP script, with the three lines that have Lineal score and select its trees."""

import operator
import random

import numpy as np
from deap import algorithms, base, creator, gp, tools

import lineal

random.seed(1)
X = np.random.default_rng(1).uniform(-1, 1, (1000, 2))
y = X[:, 0] ** 2 * X[:, 1] + X[:, 0] - 1

primitives = gp.PrimitiveSet("y", 2)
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
toolbox.register("evaluate", lambda tree: None)  # DEAP wants one, but `map` no longer calls it

evaluator = lineal.Evaluator(X, y, primitives=primitives)
toolbox.register("map", lambda _, trees: zip(evaluator.losses(trees), strict=True))
toolbox.register("select", lambda trees, k: [trees[i] for i in evaluator.lexicase(trees, k)])

population = [creator.Tree(toolbox.grow()) for _ in range(300)]
best = tools.HallOfFame(1)
algorithms.eaSimple(population, toolbox, 0.7, 0.3, 20, halloffame=best, verbose=False)
print(f"{best[0]}\nmean squared error {best[0].fitness.values[0]:.3g}")

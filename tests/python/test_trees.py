"""The evaluator under other people's GP: their trees, lexicase, fitting and profiles."""

import functools
import html
import operator
import pickle
import random
import time
import unittest
from types import SimpleNamespace

import numpy as np
from deap import gp, tools
from gplearn.functions import _function_map
from gplearn.genetic import SymbolicRegressor

import lineal

X = np.random.default_rng(1).uniform(-2, 2, (200, 3)).astype(np.float32)
Y = X[:, 0] * X[:, 1]
BITS = (np.arange(64)[:, None] >> np.arange(6) & 1).astype(bool)


def grow(primitives, count=200):
    random.seed(1)
    return [gp.PrimitiveTree(gp.genHalfAndHalf(primitives, 0, 4)) for _ in range(count)]


def compiled(trees, primitives, rows):
    return [[gp.compile(tree, primitives)(*row) for row in rows.tolist()] for tree in trees]


class TreeTest(unittest.TestCase):
    def test_deap_s_trees_and_their_text_give_what_deap_computes(self):
        primitives = gp.PrimitiveSet("y", 3)
        primitives.renameArguments(ARG1="speed")
        for function, arity in ((operator.add, 2), (np.subtract, 2), (operator.neg, 1), (max, 2)):
            primitives.addPrimitive(function, arity)
        primitives.addPrimitive(operator.mul, 2, "times")
        primitives.addTerminal(0.25, "quarter")
        primitives.addTerminal(2)
        primitives.addEphemeralConstant("any", functools.partial(random.uniform, -1, 1))
        trees = grow(primitives)
        evaluator = lineal.Evaluator(X[:9], Y[:9], names={"times": "mul", "quarter": 0.25})
        outputs = evaluator.outputs(trees)
        np.testing.assert_allclose(outputs, compiled(trees, primitives, X[:9]), 1e-4, 1e-5)
        np.testing.assert_array_equal(evaluator.outputs(pickle.loads(pickle.dumps(trees))), outputs)
        texts = [str(tree).replace("speed", "f2") for tree in trees]
        np.testing.assert_array_equal(evaluator.outputs(texts), outputs)
        with self.assertRaisesRegex(ValueError, "is no function.*`names`"):
            lineal.Evaluator(X, Y).losses(trees)
        with self.assertRaisesRegex(ValueError, "'sin' takes 1 operands in Lineal, and 2 here"):
            lineal.Evaluator(X, Y, names={"times": "sin", "quarter": 1}).losses(trees)

    def test_gplearn_s_trees_keep_their_guards(self):
        rows = np.vstack([X, [[1e-4, -1e-4, 0]]])
        functions = [*_function_map]
        search = SymbolicRegressor(
            population_size=300,
            generations=1,
            function_set=functions,
            init_depth=(1, 2),
            random_state=1,
        )
        trees = search.fit(X, Y)._programs[-1]
        outputs = lineal.Evaluator(rows, rows[:, 0]).outputs(trees)
        expected = np.array([tree.execute(rows.astype(float)) for tree in trees])
        self.assertGreater(np.isclose(outputs, expected, 1e-3, 1e-4).mean(), 0.998)
        np.testing.assert_allclose(outputs[:, -1], expected[:, -1], 1e-2, 1e-3)

    def test_boolean_trees_with_several_outputs(self):
        primitives = gp.PrimitiveSet("y", 6, "IN")
        for function, arity in ((operator.and_, 2), (operator.or_, 2), (operator.not_, 1)):
            primitives.addPrimitive(function, arity)
        primitives.addPrimitive(lambda c, a, b: a if c else b, 3, "if_then_else")
        primitives.addTerminal(1)
        trees = grow(primitives)
        expected = np.array(compiled(trees, primitives, BITS), bool)
        evaluator = lineal.Evaluator(BITS, BITS[:, 2], loss="hamming")
        np.testing.assert_array_equal(
            evaluator.losses(trees), (expected != BITS[:, 2]).mean(axis=1)
        )
        evaluator.set_table(BITS, BITS[:, :2])
        pairs = [*zip(trees[::2], trees[1::2], strict=True)]
        np.testing.assert_array_equal(evaluator.outputs(pairs), expected.reshape(100, 2, 64))
        self.assertEqual(evaluator.losses(["f1, not(f2)"]).tolist(), [0.5])

    def test_what_is_no_tree_is_refused(self):
        evaluator = lineal.Evaluator(X, Y)
        for trees in ([[0], None], [[0], []], [[object()]], ["f1", "r[1] = f1"]):
            with self.subTest(trees), self.assertRaises(TypeError):
                evaluator.losses(trees)
        with self.assertRaisesRegex(ValueError, "program 2: it has 2 trees for 1"):
            evaluator.losses(["f1", "f1, f2"])

    def test_scaling_and_fitting(self):
        weights = np.arange(1, 201)
        evaluator = lineal.Evaluator(X, 3 * np.sin(2 * X[:, 0]) + X[:, 1] + 4, weights=weights)
        fitted = evaluator.fit(["f2", "add(f2, mul(2, sin(mul(near_div(f1, 1), 1.7))))"], steps=30)
        self.assertLess(evaluator.losses(fitted.programs)[1], 1e-9)
        outer, divisor, inner = fitted.constants[1]
        np.testing.assert_allclose([outer, inner / divisor, fitted.intercepts[1]], [3, 2, 4], 1e-4)
        target = evaluator._recipe[1]
        line = np.polyfit(X[:, 1], target, 1, w=np.sqrt(weights))
        np.testing.assert_allclose([fitted.slopes[0], fitted.intercepts[0]], line, 1e-4)
        np.testing.assert_allclose(
            evaluator.outputs(["f2"], scale=True)[0], np.polyval(line, X[:, 1]), 1e-4
        )


class LexicaseTest(unittest.TestCase):
    def test_frequencies_are_deap_s(self):
        draw = np.random.default_rng(2)
        errors = draw.integers(0, 6, (70, 5)).astype(float)[draw.integers(0, 70, 70)]
        people = [
            SimpleNamespace(
                place=place, fitness=SimpleNamespace(values=tuple(own), weights=(-1,) * 5)
            )
            for place, own in enumerate(errors)
        ]
        evaluator, count = lineal.Evaluator(X, Y), 4000
        for epsilon, select in [
            (0, tools.selLexicase),
            (1, functools.partial(tools.selEpsilonLexicase, epsilon=1)),
            ("auto", tools.selAutomaticEpsilonLexicase),
        ]:
            with self.subTest(epsilon):
                random.seed(1)
                theirs = np.bincount([each.place for each in select(people, count)], minlength=70)
                picks = evaluator.lexicase(errors, 100 * count, seed=1, epsilon=epsilon)
                ours = np.bincount(picks, minlength=70) / 100
                self.assertLess((abs(theirs - ours) / np.sqrt(ours + 1)).max(), 4)
                self.assertFalse(theirs[ours == 0].any())

    def test_without_a_seed_picks_follow_the_module_random(self):
        def picks():
            return lineal.Evaluator(X, Y, threads=1).lexicase(np.zeros((99, 2)), 30).tolist()

        random.seed(1)
        first, second = picks(), picks()
        random.seed(1)
        self.assertNotEqual(first, second)
        self.assertEqual(picks(), first)

    def test_the_population_s_epsilon_stays_as_the_field_narrows(self):
        errors = np.array([[0, 0], [0, 3], [9, 9], [9, 18], [30, 30]], float)
        select = functools.partial(lineal.Evaluator(X, Y).lexicase, errors, 1000)
        self.assertEqual((set(select(epsilon="population")), set(select())), ({0, 1, 2}, {0, 1}))

    def test_picks_follow_the_seed_and_not_the_threads(self):
        trees = [f"mul(f1, add(f2, {number / 50}))" for number in range(-50, 50)] + ["exp(exp(99))"]
        one, three = (lineal.Evaluator(X, Y + X[:, 2], threads=threads) for threads in (1, 3))
        picks = one.lexicase(trees, 300, seed=5)
        np.testing.assert_array_equal(three.lexicase(trees, 300, seed=5), picks)
        self.assertNotIn(100, picks)
        self.assertNotEqual(*(one.lexicase(trees, 300).tolist() for _ in range(2)))
        self.assertEqual(len(set(one.lexicase(np.eye(9) * -1, 99, epsilon=0, down_sample=2))), 2)


class ExtensionTest(unittest.TestCase):
    def test_own_operators_and_losses_survive_pickling(self):
        evaluator = lineal.Evaluator(
            X, Y, operators={"hypot": np.hypot}, loss=np.maximum, threads=2
        )
        evaluator.set_initial_registers([0, 5])
        evaluator.set_output_registers([1])
        expected = np.maximum(np.hypot(X[:, 0], 5), Y).mean(dtype=float)
        for each in (evaluator, pickle.loads(pickle.dumps(evaluator))):
            self.assertAlmostEqual(each.losses(["r[2] = hypot(f1, r[2])"])[0], expected, 5)
        self.assertEqual(evaluator.work["instructions"]["executed"], 200)
        self.assertEqual((evaluator.stages[0]["count"], evaluator.setting("loss")), (1, "own"))
        evaluator.set_loss("absolute")
        self.assertAlmostEqual(evaluator.losses(["r[1] = 0"])[0], abs(5 - Y).mean(), 5)

    def test_an_exception_in_an_operator_is_raised_and_not_remembered(self):
        calls = iter([None])
        evaluator = lineal.Evaluator(X, Y, operators={"once": lambda a: a + next(calls, 0)})
        with self.assertRaises(TypeError):
            evaluator.losses(["mul(once(f1), f2)"])
        self.assertEqual(evaluator.losses(["mul(once(f1), f2)"])[0], 0)


class ProfilerTest(unittest.TestCase):
    def test_a_loop_s_own_phases_stand_beside_lineal_s(self):
        evaluator = lineal.Evaluator(X, Y, threads=1)
        profiler, end = lineal.Profiler(evaluator), time.process_time() + 20
        while not profiler.finished and time.process_time() < end:
            with profiler.phase("<vary>"):
                sum(range(500_000))
            with profiler.phase("select"):
                evaluator.lexicase(["sin(f1)", "f2"], 5)
            profiler.progress()
        profile = profiler.result()
        self.assertEqual(profile.limiting_phase, "<vary>")
        self.assertLessEqual({"select", "interpret", "execute"}, set(profile.data["phases"]))
        self.assertNotIn("unused", profile.report)
        self.assertNotIn("<vary>", profile.report)
        self.assertIn("<vary> limits", html.unescape(profile.report))
        self.assertEqual(len(evaluator.losses(["f1"])), 1)

    def test_a_loop_that_ends_early_says_so(self):
        profiler = lineal.Profiler()
        for _ in range(3):
            with profiler.phase("all"):
                profiler.progress()
        self.assertIn("too few pairs", profiler.result().verdict)

"""A function in a tree computes what the caller's does, or is refused."""

import itertools
import math
import operator
import pickle
import random
import unittest
import warnings

import numpy as np
from deap import gp
from gplearn.functions import make_function

from lineal import Evaluator, LinealWarning

X = np.array([*itertools.product([-3, -2, -0.5, 0, 2**-24, 1, 2, 64], repeat=2)])
Y = np.zeros(len(X))
BITS = np.array([*itertools.product([False, True], repeat=2)])


def deap_s_div(a, b):
    try:
        return a / b
    except ZeroDivisionError:
        return 1


def div_or_zero(a, b):
    try:
        return a / b
    except ZeroDivisionError:
        return 0


def div_of_arrays(a, b):
    quotients = a / b
    quotients[~np.isfinite(quotients)] = 1
    return quotients


def set_of(*functions, prefix="ARG"):
    primitives = gp.PrimitiveSet("y", 2, prefix)
    for name, function, arity in functions:
        primitives.addPrimitive(function, arity, name)
    return primitives


def tree_of(name, arity, primitives):
    return [primitives.mapping[name], *primitives.terminals[object][:arity]]


def by_python(function, rows):
    def value(row):
        try:
            result = function(*row)
        except (ArithmeticError, ValueError):
            return math.nan
        return math.nan if isinstance(result, complex) else result

    with np.errstate(all="ignore"):
        return np.array([value(row) for row in rows.tolist()], float).astype(np.float32)


class PrimitiveTest(unittest.TestCase):
    def assert_alike(self, ours, theirs):
        """Where Python has no value, any that is not finite will do."""
        np.testing.assert_allclose(
            *(np.where(np.isfinite(each), each, np.nan) for each in (ours, theirs)), 1e-5, 1e-37
        )

    def test_a_function_runs_as_lineal_s_only_if_it_computes_the_same(self):
        for name, function, arity, is_own in [
            ("protectedDiv", deap_s_div, 2, False),
            ("over", lambda a, b: np.where(b == 0, 1, np.divide(a, b)), 2, False),
            ("add", operator.mul, 2, False),
            ("pow", math.pow, 2, False),
            ("sqrt", math.sqrt, 1, False),
            ("sqrt", lambda a: math.sqrt(abs(a)), 1, False),
            ("log", np.log, 1, False),
            ("max", max, 2, False),
            ("max", np.maximum, 2, False),
            ("protectedDiv", div_or_zero, 2, True),
            ("protectedDiv", lambda a, b: a / b if abs(b) > 1e-6 else 1, 2, True),
            ("protected_div", lambda a, b: a / b if abs(b) > 1e-30 else 1, 2, True),
            ("div", operator.truediv, 2, True),
            ("pow", pow, 2, True),
            ("exp", lambda a: math.exp(min(a, 50)), 1, True),
            ("mul", lambda a, b: np.clip(a * b, -1e12, 1e12), 2, True),
            ("sub", lambda a, b: 1 if a == b else a - b, 2, True),
            ("f", lambda a: math.factorial(int(a)), 1, True),
        ]:
            with self.subTest(name, function=function):
                primitives = set_of((name, function, arity))
                evaluator = Evaluator(X, Y, primitives=primitives, threads=1)
                tree = gp.PrimitiveTree(tree_of(name, arity, primitives))
                self.assertEqual(name in evaluator.operators, is_own)
                for form in (tree, str(tree)):
                    self.assert_alike(
                        evaluator.outputs([form])[0], by_python(function, X[:, :arity])
                    )

    def test_whole_trees_give_what_deap_computes_also_after_pickling(self):
        primitives = set_of(
            ("div", div_or_zero, 2),
            ("sub", operator.sub, 2),
            ("min", min, 2),
            ("neg", math.floor, 1),
        )
        primitives.addTerminal(0.25, "X0")
        primitives.addTerminal(1)
        primitives.renameArguments(ARG0="f2", ARG1="f1")
        random.seed(1)
        trees = [gp.PrimitiveTree(gp.genHalfAndHalf(primitives, 0, 3)) for _ in range(200)]
        rows = X[(X != 2**-24).all(axis=1) & (X != -3).all(axis=1)]
        expected = [by_python(gp.compile(tree, primitives), rows) for tree in trees]
        evaluator = Evaluator(rows, rows[:, 0], primitives=primitives, threads=2)
        for each in (evaluator, pickle.loads(pickle.dumps(evaluator))):
            self.assert_alike(each.outputs(trees), expected)
            self.assert_alike(each.outputs([*map(str, trees)]), expected)

    def test_arguments_keep_their_places_under_any_names(self):
        for prefix, names in [("f", {}), ("x", {"x0": "b"}), ("ARG", {"ARG0": "X1", "ARG1": "X0"})]:
            primitives = set_of(("sub", operator.sub, 2), prefix=prefix)
            primitives.renameArguments(**names)
            tree = gp.PrimitiveTree(tree_of("sub", 2, primitives))
            evaluator = Evaluator(X, Y, primitives=primitives, threads=1)
            for form in (tree, str(tree)):
                self.assert_alike(evaluator.outputs([form])[0], X[:, 0] - X[:, 1])

    def test_functions_of_arrays_whole_numbers_and_truth_values(self):
        primitives = set_of(("div", div_of_arrays, 2), ("xor", operator.xor, 2))
        evaluator = Evaluator([[6, 3], [1, 0], [0.5, 1]], [0] * 3, primitives=primitives)
        outputs = evaluator.outputs(["div(ARG0, ARG1)", "xor(ARG0, ARG1)"])
        np.testing.assert_array_equal(outputs, [[2, 1, 0.5], [5, 1, np.nan]])
        primitives = set_of(("and_", lambda a, b: ~(a & b), 2), ("flip", lambda a: 1 - a, 1))
        evaluator = Evaluator(BITS, BITS[:, 0], primitives=primitives, loss="hamming")
        self.assertEqual(evaluator.outputs(["and_(flip(IN0), IN1)"]).tolist(), [[1, 0, 1, 1]])
        typed = gp.PrimitiveSetTyped("y", [float, float], float)
        typed.addPrimitive(operator.and_, [bool, bool], bool)
        typed.addPrimitive(lambda c, a, b: a if c else b, [bool, float, float], float, "pick")
        evaluator = Evaluator(X, Y, primitives=typed)
        self.assertEqual(evaluator.operators, {})
        self.assert_alike(evaluator.outputs(["pick(and_(True, False), f1, f2)"])[0], X[:, 1])

    def test_what_cannot_run_is_refused_with_its_name(self):
        for function, arity, settings, cause in [
            (lambda c, a, b: a if c > 0 else b, 3, {}, "1 or 2 operands"),
            (np.cumsum, 1, {}, "depends on other rows"),
            (lambda a: a + random.random(), 1, {}, "on chance"),
            (lambda a: [a], 1, {}, "gives no number"),
            (operator.eq, 2, {"loss": "hamming"}, "runs no others"),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(ValueError, f"'odd'.*{cause}"):
                Evaluator(BITS, BITS[:, 0], primitives=set_of(("odd", function, arity)), **settings)
        self.assertRaisesRegex(TypeError, "primitive set", Evaluator, X, Y, primitives=[max])

    def test_without_the_set_a_name_is_python_s_or_deap_s(self):
        evaluator = Evaluator(X, Y, threads=1)
        functions = [
            (pow, 2),
            (min, 2),
            (np.maximum, 2),
            (math.sqrt, 1),
            (math.log, 1),
            (math.asin, 1),
        ]
        for function, arity in functions:
            with self.subTest(function):
                tree = tree_of(function.__name__, arity, set_of((None, function, arity)))
                self.assert_alike(evaluator.outputs([tree])[0], by_python(function, X[:, :arity]))
        tree = tree_of("protectedDiv", 2, set_of(("protectedDiv", deap_s_div, 2)))
        with self.assertWarnsRegex(LinealWarning, "taken for DEAP's"):
            self.assert_alike(evaluator.outputs([tree])[0], by_python(deap_s_div, X))
        for name, arity in [
            ("div", 2),
            ("safeDiv", 2),
            ("protected_div", 2),
            ("inv", 1),
            ("xor", 2),
        ]:
            with self.subTest(name), self.assertRaisesRegex(ValueError, f"{name}.*`primitives`"):
                evaluator.losses([tree_of(name, arity, set_of((name, max, arity)))])
        with self.assertRaisesRegex(ValueError, "DEAP counts from f0"):
            evaluator.losses([[set_of(prefix="f").mapping["f1"]]])

    def test_names_and_operators_come_first_and_may_take_any_name(self):
        primitives = set_of(("protectedDiv", div_or_zero, 2), ("root", math.sqrt, 1))
        operators = {"div": np.hypot, "sin": np.floor, "log_2": np.log2}
        names = {"protectedDiv": "div", "root": "sqrt"}
        evaluator = Evaluator(
            [[-4, 3]], [0], primitives=primitives, operators=operators, names=names
        )
        trees = ["div(f1, f2)", "protectedDiv(f1, f2)", "root(f1)", "sin(2.5)", "log_2(8)"]
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertEqual(evaluator.outputs(trees).ravel().tolist(), [5, 5, 2, 2, 3])
        programs = ["r[1] = div(f1, f2)", "r[1] = f2 / f1", "r[1] = sin (2.5)"]
        self.assertEqual(evaluator.outputs(programs).ravel().tolist(), [5, -0.75, 2])

    def test_gplearn_s_custom_functions_are_tried_too(self):
        log = make_function(function=lambda a: np.log1p(abs(a)), name="log", arity=1, wrap=False)
        with self.assertRaisesRegex(ValueError, "'log'.*`operators`"):
            Evaluator(X, Y).losses([[log, 0]])
        outputs = Evaluator(X, Y, operators={"log": log.function}).outputs([[log, 0]])
        self.assert_alike(outputs[0], np.log1p(abs(X[:, 0])))

    def test_an_exponent_that_must_stay_whole_does_not_stop_a_fit(self):
        x = np.linspace(-2, 2, 50)
        fitted = Evaluator(x[:, None], (x + 0.5) ** 3).fit(["pow(add(f1, 0.1), 3)"], scale=False)
        np.testing.assert_allclose(fitted.constants[0], [0.5, 3], 1e-4)

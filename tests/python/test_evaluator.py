"""Evaluator and profile."""

import multiprocessing
import pickle
import re
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np

import lineal

X = np.random.default_rng(1).uniform(1, 2, (70, 2)).astype(np.float32)
Y = X[:, 0] * X[:, 1]
PROGRAMS = ["r[1] = f1 * f2", "r[2] = f1 + 0.5\nr[1] = r[2] / f2"]
OUTPUTS = np.array([Y, (X[:, 0] + np.float32(0.5)) / X[:, 1]])


class EvaluatorTest(unittest.TestCase):
    def test_outputs_errors_and_losses_are_numpy_s(self):
        evaluator = lineal.Evaluator(X, Y, loss="absolute")
        np.testing.assert_array_equal(evaluator.outputs(PROGRAMS), OUTPUTS)
        np.testing.assert_allclose(evaluator.errors(PROGRAMS), abs(OUTPUTS - Y), 1e-6)
        evaluator.set_rows([5, 5, -1])
        expected = abs(OUTPUTS - Y)[:, [5, 5, -1]].mean(axis=1)
        np.testing.assert_allclose(
            pickle.loads(pickle.dumps(evaluator)).losses(PROGRAMS, [1, -1]), expected, 1e-6
        )

    def test_packed_instructions_are_the_text_s(self):
        code = np.zeros(1, lineal.INSTRUCTION)
        code["op"], code["kinds"], code["indices"] = lineal.OPERATORS.index("pow"), [1, 2], [1, 0]
        code["constants"][0, 1] = 2.5
        self.assertEqual(
            code.tobytes(), lineal.Population.parse(["r[1] = pow(f2, 2.5)"]).instructions.tobytes()
        )
        outputs = lineal.Evaluator(X, Y > 2, classes=2).outputs(lineal.Population(code, [0, 1]))
        np.testing.assert_allclose(outputs, [[X[:, 1] ** 2.5, 0 * Y]], 1e-6)

    def test_joined_arrays_of_instructions_are_taken(self):
        parts = [lineal.Population.parse([text]).instructions for text in PROGRAMS]
        joined = lineal.Population(np.concatenate(parts), [0, 1, 3])
        np.testing.assert_array_equal(lineal.Evaluator(X, Y).outputs(joined), OUTPUTS)

    def test_bad_arguments_are_refused(self):
        evaluator = lineal.Evaluator(X, Y)
        code = lineal.Population.parse(PROGRAMS).instructions
        for kind, cause, attempt in [
            (TypeError, "program 1 must be", lambda: evaluator.losses([None])),
            (TypeError, "list of programs", lambda: evaluator.errors(None)),
            (TypeError, "list of programs", lambda: evaluator.outputs("r[1] = 1")),
            (ValueError, "NUL", lambda: evaluator.losses(["r[1] = 1\0 + f1"])),
            (TypeError, "flat array", lambda: evaluator.losses(lineal.Population(None, [0]))),
            (TypeError, "whole", lambda: evaluator.losses(lineal.Population(code, [0, 1.5]))),
            (ValueError, "parents must", lambda: evaluator.losses(PROGRAMS, [2**32, 0])),
            (ValueError, "empty", lambda: evaluator.set_rows([])),
            (IndexError, "70", lambda: evaluator.set_rows([70])),
            (ValueError, "classes must", lambda: lineal.Evaluator(X, Y, classes=-1)),
            (ValueError, "two dimensions", lambda: lineal.Evaluator(X, None)),
            (TypeError, "real numbers", lambda: lineal.Evaluator(X.astype("M8[s]"), Y)),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(kind, cause):
                attempt()

    def test_notices_are_warnings(self):
        with self.assertWarnsRegex(lineal.LinealWarning, r"median: f1 \(1\)"):
            lineal.Evaluator([[1], [np.nan]], [1, 2])
        for name, value in (("readout", 1), ("target", "y")):
            with self.assertWarnsRegex(lineal.LinealWarning, f"--{name}.* has no effect"):
                lineal.Evaluator(X, Y, **{name: value})

    def test_bad_populations_are_refused(self):
        evaluator = lineal.Evaluator(X, Y)
        code = lineal.Population.parse(PROGRAMS).instructions
        for population, cause in [
            (["r[1] = f3"], "f3 does not exist"),
            (["r[1] = 1", "r[1] ="], "program 2"),
            (lineal.Population(code, [0, 4]), "within"),
            (lineal.Population(code, [2, 1]), "below"),
        ]:
            with self.assertRaisesRegex(ValueError, cause):
                evaluator.losses(population)

    def test_a_forked_process_can_use_its_parent_s_evaluator(self):
        evaluator = lineal.Evaluator(X, Y, threads=3)
        expected = list(evaluator.losses(PROGRAMS))
        context = multiprocessing.get_context("fork")
        queue = context.Queue()
        child = context.Process(target=lambda: queue.put(list(evaluator.losses(PROGRAMS))))
        child.start()
        self.assertEqual(queue.get(timeout=60), expected)
        child.join()
        self.assertEqual(list(evaluator.losses(PROGRAMS)), expected)

    def test_the_deap_example_learns(self):
        example = Path(__file__).parents[2] / "examples" / "deap_trees.py"
        text = subprocess.check_output([sys.executable, example], encoding="utf-8")
        self.assertLess(float(re.search(r"error (\S+)", text)[1]), 0.05)

    def test_a_profile_shows_its_report(self):
        for seconds in (0.5, 4, 32):  # a busy machine may need longer for a curve
            profile = lineal.profile(X, Y, seconds=seconds, population=30)
            if profile.data["curves"]["interpret"][5]["saved"] is not None:
                break
        self.assertEqual(
            (profile.data["data"]["rows"], len(profile.data["curves"]["copy"])), (70, 10)
        )
        self.assertRegex(profile._repr_html_(), r"(?s)^<iframe .*&lt;svg")
        with self.assertRaisesRegex(ValueError, "--population"):
            lineal.profile(population=0)

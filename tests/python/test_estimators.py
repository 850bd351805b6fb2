"""LinealRegressor and LinealClassifier."""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import sympy
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_is_fitted

from lineal import LinealClassifier, LinealRegressor
from lineal._library import COMMAND

DRAW = np.random.default_rng(1)
FRAME = pd.DataFrame({"a": DRAW.uniform(1, 2, 90), "time": 1.7e9 + DRAW.uniform(0, 99, 90)})
Y = (FRAME["a"] * (FRAME["time"] - 1.7e9) + DRAW.normal(size=90)).rename("out")


class EstimatorTest(unittest.TestCase):
    def test_scikit_learn_s_checks_pass(self):
        for kind in (LinealRegressor, LinealClassifier):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                results = check_estimator(kind(generations=10, population=50), on_fail=None)
            self.assertGreater(len(results), 50)
            self.assertEqual(
                {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}, {}
            )

    def test_the_command_gives_the_same_model(self):
        gaps = FRAME.assign(a=FRAME["a"].mask(FRAME.index == 3))
        texts = gaps.assign(kind=[*"uvw"] * 30)
        labels = Y.gt(70).map({True: "high", False: "low"})
        for kind, X, y in [
            (LinealRegressor, gaps, Y),
            (LinealRegressor, texts, Y),
            (LinealClassifier, texts, labels),
        ]:
            fitted = kind(generations=15, random_state=7, n_jobs=2).fit(X, y)
            with tempfile.TemporaryDirectory() as folder:
                data, model = Path(folder) / "data.csv", Path(folder) / "model.json"
                X.assign(out=y).to_csv(data, index=False)
                run = json.loads(
                    subprocess.check_output(
                        [COMMAND, "run", data, "--generations=15", "--seed=7", "--json"]
                    )
                )
                fitted.save(model)
                found = json.loads(
                    subprocess.check_output([COMMAND, "predict", model, data, "--json"])
                )
            self.assertEqual(
                (run["digest"], run["best"]["formula"].rstrip()), (fitted.digest_, fitted.formula_)
            )
            self.assertEqual(
                found["predictions"], list(pickle.loads(pickle.dumps(fitted)).predict(X))
            )

    def test_fractional_weights_decide_between_rows_that_disagree(self):
        X = np.tile(np.linspace(0, 1, 50), 2)[:, None]
        y = np.where(np.arange(100) < 50, 1, 3) * X[:, 0]
        weights = np.where(np.arange(100) < 50, 0.75, 0.25)
        for settings in ({}, {"readout": False, "generations": 60, "length": "1:4"}):
            fitted = LinealRegressor(generations=5, random_state=1, settings=settings).fit(
                X, y, weights
            )
            self.assertAlmostEqual(fitted.predict([[0.8]])[0], 1.2, delta=0.04)

    def test_a_class_without_weight_keeps_its_column_and_is_never_predicted(self):
        X, y = np.arange(60.0)[:, None], np.repeat([*"uvw"], 20)
        for weights, expected in [(y != "v", "uw"), (0.3 * (y != "u"), "vw"), (y == "w", "ww")]:
            with self.subTest(expected), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                fitted = LinealClassifier(generations=5, random_state=1).fit(X, y, weights)
                odds = fitted.predict_proba(X)
                self.assertEqual(fitted.classes_.tolist(), [*"uvw"])
                self.assertEqual(odds.any(axis=0).tolist(), [each in expected for each in "uvw"])
                np.testing.assert_allclose(odds.sum(axis=1), 1)
                np.testing.assert_array_equal(fitted.classes_[odds.argmax(1)], fitted.predict(X))
                self.assertEqual("".join(fitted.predict(X[weights > 0][[0, -1]])), expected)

    def test_a_fit_that_fails_leaves_nothing_fitted(self):
        for kind, y in ((LinealRegressor, Y), (LinealClassifier, Y > 70)):
            for rows, change in ((9, {}), (90, {"ops": "none"}), (90, {"settings": {"bad": 1}})):
                estimator = kind(generations=0).fit(FRAME, y).set_params(**change)
                with self.assertRaises(ValueError):
                    estimator.fit(FRAME, y[:rows])
                self.assertRaises(NotFittedError, check_is_fitted, estimator)
                self.assertEqual(vars(estimator), estimator.get_params())

    def test_an_old_scikit_learn_is_named_and_only_the_estimators_need_it(self):
        script = (
            "import lineal as L; print(L.Evaluator([[2]], [0]).losses(['f1'])); L.LinealRegressor"
        )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "sklearn.py").write_text("__version__ = '1.2.1'")
            Path(folder, "narwhals.py").write_text("raise ImportError")
            done = subprocess.run(
                [sys.executable, "-B", "-c", script], cwd=folder, capture_output=True, check=False
            )
        self.assertEqual(done.stdout, b"[4.]\n")
        self.assertIn(b"need scikit-learn 1.6 or later, and this Python has 1.2.1", done.stderr)

    def test_sympy_gets_the_formula(self):
        X = pd.DataFrame({"N": DRAW.uniform(1, 2, 80), "lambda": DRAW.uniform(1, 2, 80)})
        fitted = LinealRegressor(generations=30, random_state=1).fit(X, 2 * X["N"] / X["lambda"])
        self.assertEqual(fitted.sympy(), 2 * sympy.Symbol("N") / sympy.Symbol("lambda"))

    def test_probabilities_under_the_balanced_loss_keep_the_classes_shares(self):
        X = np.arange(500)[:, None] / 50
        fitted = LinealClassifier(loss="balanced", generations=2).fit(X, X[:, 0] > 9.79)
        np.testing.assert_allclose(fitted.predict_proba(X, index=0)[0], [0.98, 0.02], atol=1e-4)

    def test_bad_settings_name_their_cause(self):
        with self.assertRaisesRegex(ValueError, "unknown operator 'tan'"):
            LinealRegressor(ops=["add", "tan"]).fit(FRAME, Y)

    def test_other_threads_run_meanwhile_and_ctrl_c_stops_a_fit(self):
        def interrupt_once_workers_exist():
            while threading.active_count() < before + 2:
                time.sleep(0.01)
            time.sleep(0.1)
            os.kill(os.getpid(), signal.SIGINT)

        before = threading.active_count()
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, previous)
        threading.Thread(target=interrupt_once_workers_exist).start()
        with self.assertRaises(KeyboardInterrupt):
            LinealRegressor(generations=10**12).fit(FRAME, Y)

    def test_joblib_gives_the_same_scores(self):
        estimator = LinealRegressor(generations=5, random_state=1, n_jobs=2)
        alone = cross_val_score(estimator, FRAME, Y, cv=2)
        self.assertEqual(list(cross_val_score(estimator, FRAME, Y, cv=2, n_jobs=2)), list(alone))

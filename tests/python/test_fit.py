"""lineal.fit, and the estimators' intervals, constraints and class weights."""

import json
import os
import pickle
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import metrics

import lineal
from lineal import LinealClassifier, LinealRegressor

T = np.linspace(0, 10, 30)


def decay(seed, noise=0.05):
    return 3 * np.exp(-0.4 * T) + np.random.default_rng(seed).normal(0, noise, len(T))


class FitTest(unittest.TestCase):
    def test_arrays_dicts_and_frames_give_one_fit(self):
        y = decay(1)
        first = lineal.fit("A*exp(-k*t)", T, y, start={"k": 0.1})
        self.assertAlmostEqual(first.parameters["k"], 0.4, delta=0.03)
        np.testing.assert_allclose(
            np.sqrt(np.diag(first.covariance)), [*first.standard_errors.values()]
        )
        for X, target in [({"t": T}, y), (pd.DataFrame({"u": y, "t": T}), "u")]:
            other = lineal.fit("A*exp(-k*t)", X, target)
            np.testing.assert_allclose(other.predict(X), first.predict(T), 1e-8)
        np.testing.assert_array_equal(
            pickle.loads(pickle.dumps(first)).predict(T, interval=0.9),
            first.predict(T, interval=0.9),
        )

    def test_intervals_cover_the_truth_as_often_as_they_say(self):
        for sigma in (None, 0.05):
            parameters = predictions = 0
            for seed in range(400):
                fit = lineal.fit("A*exp(-k*t)", T, decay(seed), sigma=sigma)
                low, high = fit.intervals["k"]
                parameters += low < 0.4 < high
                _, lows, highs = fit.predict(T, interval=0.95)
                fresh = decay(1000 + seed)
                predictions += np.mean((lows < fresh) & (fresh < highs))
            self.assertAlmostEqual(parameters / 400, 0.95, delta=0.03)
            self.assertAlmostEqual(predictions / 400, 0.95, delta=0.01)

    def test_groups_have_keys_and_a_new_one_is_refused(self):
        X = {"t": np.tile(T, 2), "cell": np.repeat(["p", "q"], len(T))}
        y = np.concatenate([decay(1), 2 * decay(2)])
        fit = lineal.fit("A*exp(-k*t)", X, y, by="cell", shared="k")
        self.assertEqual([*fit.parameters], ["A[p]", "A[q]", "k"])
        self.assertAlmostEqual(fit.predict({"t": [0], "cell": ["q"]})[0], fit.parameters["A[q]"])
        with self.assertRaisesRegex(ValueError, "has not seen the group 'r'"):
            fit.predict({"t": [0], "cell": ["r"]})

    def test_bad_input_is_named(self):
        for cause, options in [
            ("outside its bounds", {"start": {"k": 2}, "bound": {"k": (0, 1)}}),
            ("no column 'bars'", {"sigma": "bars"}),
            ("sigma or weights", {"sigma": 1, "weights": 1}),
        ]:
            with self.assertRaisesRegex(ValueError, cause):
                lineal.fit("A*exp(-k*t)", T, decay(1), **options)


class EstimatorTest(unittest.TestCase):
    def test_a_found_formula_has_intervals_and_can_be_fitted_again(self):
        X, y = pd.DataFrame({"t": T}), decay(1, 0.01)
        found = LinealRegressor(random_state=1).fit(X, y)
        value, low, high = found.predict(X, interval=0.95)
        np.testing.assert_array_equal(value, found.predict(X))
        self.assertAlmostEqual(np.median(high - low), 4 * 0.01, delta=0.015)
        np.testing.assert_allclose(lineal.fit(found, X, y).predict(X), value, atol=0.01)

    def test_monotonic_cst_holds_against_the_rows(self):
        X = np.random.default_rng(1).uniform(0, 6, (200, 2))
        y = X[:, 0] + np.sin(3 * X[:, 0]) + X[:, 1]
        found = LinealRegressor(generations=12, random_state=1, monotonic_cst=[1, 0]).fit(X, y)
        sweep = np.column_stack([np.linspace(0.1, 5.9, 500), np.full(500, 3)])
        self.assertGreaterEqual(np.diff(found.predict(sweep)).min(), -1e-12)
        self.assertGreater(found.score(X, y), 0.85)

    def test_units_go_by_name(self):
        X = pd.DataFrame(np.random.default_rng(1).uniform(1, 5, (50, 2)), columns=["m", "v"])
        units = {"m": "kg", "v": "m/s", "E": "J"}
        y = (X.m * X.v**2 / 2).rename("E")
        found = LinealRegressor(generations=0, random_state=1, units=units).fit(X, y)
        self.assertEqual(found.formula_, "E = 0.5*m*v^2")

    def overlapping(self):
        draw = np.random.default_rng(1)
        y = (draw.random(600) < 0.1).astype(int)
        return (y + draw.normal(0, 1, 600))[:, None], y

    def test_class_weight_raises_the_recall_of_a_rare_class(self):
        X, y = self.overlapping()
        plain, balanced = (
            metrics.recall_score(
                y,
                LinealClassifier(generations=5, random_state=1, class_weight=weight)
                .fit(X, y)
                .predict(X),
            )
            for weight in (None, "balanced")
        )
        self.assertLess(plain, 0.3)
        self.assertGreater(balanced, 0.6)

    def test_the_commands_class_scores_are_scikit_learns(self):
        X, y = self.overlapping()
        found = LinealClassifier(generations=5, random_state=1, class_weight="balanced").fit(X, y)
        with tempfile.TemporaryDirectory() as folder:
            found.save(Path(folder) / "model.json")
            np.savetxt(Path(folder) / "rows.csv", np.column_stack([X, y]), ["%.17g", "%d"], ",")
            command = [os.environ["LINEAL"], "predict", "model.json", "rows.csv", "--json"]
            scores = json.loads(subprocess.check_output(command, cwd=folder))
        labels, rare = found.predict(X), scores["classes"]["1"]
        self.assertEqual(scores["confusion"], metrics.confusion_matrix(y, labels).tolist())
        self.assertAlmostEqual(rare["recall"], metrics.recall_score(y, labels))
        self.assertAlmostEqual(rare["precision"], metrics.precision_score(y, labels))
        expected = metrics.roc_auc_score(y, found.predict_proba(X)[:, 1])
        self.assertAlmostEqual(scores["auc"], expected, 4)


class ForecastTest(unittest.TestCase):
    def test_a_profile_can_hold_a_forecast(self):
        X = np.random.default_rng(1).normal(size=(200, 3))
        options = {"generations": 5, "population": 60, "readout": "off", "time_limit": 1}
        profile = lineal.profile(X, X.sum(1), forecast=[16, 4], **options)
        self.assertEqual([each["threads"] for each in profile.data["forecast"]], [4, 16])

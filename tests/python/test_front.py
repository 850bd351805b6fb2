"""The estimators' front, files, warm starts, progress and notebook view."""

import contextlib
import io
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from lineal import LinealClassifier, LinealRegressor, LinealWarning

DRAW = np.random.default_rng(3)
X = pd.DataFrame(DRAW.uniform(1, 3, (120, 3)), columns=["a", "b", "<c>"])
Y = X["a"] * X["b"] + 2 * np.sin(2 * X["<c>"]) + DRAW.normal(0, 0.3, 120)


def regressor(generations=10, **options):
    return LinealRegressor(generations=generations, random_state=1, n_jobs=1, **options)


class FrontTest(unittest.TestCase):
    def saved(self, model):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        model.save(path := Path(folder.name, "model.json"))
        return path

    def test_each_equation_predicts_with_its_stated_loss(self):
        model = regressor().fit(X, Y)
        for index, each in enumerate(model.equations_):
            predictions = model.predict(X, index=index)
            self.assertAlmostEqual(np.mean((predictions - Y) ** 2) / each["train_loss"], 1, 4)
            self.assertEqual(each["chosen"], np.array_equal(predictions, model.predict(X)))
        with self.assertRaises(IndexError):
            model.predict(X, index=len(model.equations_))

    def test_a_loaded_model_is_the_saved_one(self):
        frame = X.assign(kind=[*"uvw"] * 40, name=[f"row {i}" for i in range(120)])
        for kind, y in [(LinealRegressor, Y), (LinealClassifier, np.where(Y > 3, 7, -2))]:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", LinealWarning)
                model = kind(generations=5, random_state=1).fit(frame, y)
            loaded = kind.load(self.saved(model))
            np.testing.assert_array_equal(loaded.predict(frame), model.predict(frame))
            self.assertEqual(loaded.equations_, model.equations_)
        with self.assertRaisesRegex(ValueError, "LinealClassifier"):
            LinealRegressor.load(self.saved(model))

    def test_two_warm_fits_are_one_long_one(self):
        model = regressor(5, warm_start=True).fit(X, Y).fit(X, Y)
        self.assertEqual(model.digest_, regressor(10).fit(X, Y).digest_)
        with self.assertRaisesRegex(ValueError, "warm_start"):
            model.fit(X[1:], Y[1:])

    def test_progress_shows_a_formula_and_changes_nothing(self):
        with contextlib.redirect_stderr(io.StringIO()) as output:
            model = regressor(verbose=True).fit(X, Y)
        self.assertRegex(output.getvalue(), r"generation 10, loss .*a\*b")
        self.assertEqual(model.digest_, regressor().fit(X, Y).digest_)

    def test_a_notebook_shows_the_formula_with_names_as_text(self):
        page = regressor().fit(X, Y)._repr_mimebundle_()["text/html"]
        self.assertIn("<math", page)
        self.assertIn("&lt;c&gt;", page)
        self.assertNotIn("<c>", page)

    def test_a_guess_and_a_size_reach_the_search(self):
        model = regressor(0, guess=["3*a^2"]).fit(X, 1.7 * X["a"] ** 2)
        self.assertRegex(model.formula_, r"= 1.7\*a\^2$")
        self.assertLessEqual(regressor(max_size=3).fit(X, Y).size_, 3)

    def test_rows_outside_the_training_range_draw_a_warning(self):
        with self.assertWarnsRegex(LinealWarning, "120 of 120 rows"):
            regressor().fit(X, Y).predict(X + 5)

"""lineal.tune."""

import tempfile
import unittest
from pathlib import Path

import numpy as np

import lineal

X = np.random.default_rng(1).uniform(1, 2, (70, 2))
SMALL = {"population": 20, "generations": 5, "seconds": 0.3}


class TuneTest(unittest.TestCase):
    def test_given_speed_settings_are_kept_and_no_others_are_returned(self):
        labels = np.where(X[:, 0] > 1.5, "high", "low")
        for y, task in [(X[:, 0], "regress"), (labels, "classify")]:
            tuning = lineal.tune(X, y, task=task, cache_memory="3M", seed=4, **SMALL)
            self.assertEqual(tuning.settings["cache_memory"], "3M")
            self.assertNotIn("seed", tuning.settings)
            self.assertTrue(0 <= tuning.low <= tuning.saved <= tuning.high)

    def test_without_seconds_it_chooses_its_time(self):
        tuning = lineal.tune(X, X[:, 0], threads=1, formulas=0, population=20, generations=5)
        self.assertEqual(tuning.settings["threads"], "1")

    def test_a_file_is_read_and_bad_arguments_name_the_cause(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "data.csv"
            np.savetxt(path, X, delimiter=",")
            self.assertFalse(lineal.tune(path, **SMALL | {"seconds": 1e-9}).measured)
            with self.assertRaisesRegex(ValueError, "more than 0"):
                lineal.tune(path, seconds=0)
        with self.assertRaisesRegex(OSError, "data.csv"):
            lineal.tune(path)

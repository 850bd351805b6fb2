"""The estimator, predict and the C and Python exports agree on random tables.

LINEAL_TABLES sets how many are drawn.
"""

import ctypes
import json
import os
import subprocess
import tempfile
import unicodedata
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from lineal import LinealClassifier, LinealRegressor, LinealWarning
from lineal._library import COMMAND

ROWS = 48
NAMES = [
    "0",
    "1",
    "4",
    "",
    " padded ",
    "a,b",
    'say "x"',
    "Δt (s)",
    "cafe\u0301",
    "=1+1",
    "y",
    "x\ny",
]
NAMES += ["Total", "lambda", "*/", "none", "# n"]
TEXTS = [
    "red",
    " red wine",
    "Red",
    "caf\u00e9",
    "cafe\u0301",
    "a;b",
    'q"',
    "1",
    "=2",
    "None",
    "NA",
    "#1",
]
START = pd.Timestamp("2021-03-14")

# Each makes a column from uniform numbers.
KINDS = {
    "float": lambda u: pd.Series(4 * u - 2),
    "float32": lambda u: pd.Series(1000 * u, dtype=np.float32),
    "far out": lambda u: pd.Series(1.7e9 + 50 * u),
    "Int64": lambda u: pd.Series((9 * u).astype(int), dtype="Int64"),
    "boolean": lambda u: pd.Series(u > 0.5, dtype="boolean"),
    "objects": lambda u: pd.Series(u > 0.5, dtype=object),
    "text": lambda u: pd.Series(np.take(TEXTS, (len(TEXTS) * u).astype(int))),
    "category": lambda u: pd.Series((3 * u).astype(int), dtype="category"),
    "date": lambda u: pd.Series(START + pd.to_timedelta((400 * u).round(), "D")),
    "instant": lambda u: pd.Series(START + pd.to_timedelta((99 * u).round(3), "s")),
    "zoned": lambda u: pd.Series(
        START.tz_localize("US/Eastern") + pd.to_timedelta((99 * u).round(), "h")
    ),
    "day first": lambda u: KINDS["date"](u).dt.strftime("%d.%m.%Y"),
    "month first": lambda u: KINDS["zoned"](9 * u).dt.strftime("%m/%d/%y %I:%M %p"),
    "month name": lambda u: KINDS["date"](u).dt.strftime("%B %d, %Y"),
    "duration": lambda u: pd.Series(pd.to_timedelta((5000 * u - 900).round(), "min")),
    "few dates": lambda u: KINDS["date"](u / 100).astype("category"),
    "time of day": lambda u: KINDS["zoned"](u).dt.time,
}


def random_table(seed):
    draw = np.random.default_rng(seed)
    kinds = [[*KINDS][seed % len(KINDS)], *draw.choice([*KINDS], draw.integers(0, 4))]
    uniform = draw.uniform(size=(len(kinds), ROWS))
    columns = [KINDS[kind](u) for kind, u in zip(kinds, uniform, strict=True)]
    X = pd.concat([column.mask(draw.uniform(size=ROWS) < 0.1) for column in columns], axis=1)
    X.columns = [str(name) for name in draw.choice(NAMES, len(kinds), replace=False)]
    return kinds, X, 3 * uniform[0] + np.sin(4 * uniform).sum(axis=0)


def c_value(cell, feature):
    """What a caller of the C export passes for a cell, going by the model's description."""
    if "category" in feature:
        text = unicodedata.normalize("NFC", str(cell).strip()).removesuffix(".0")
        return not pd.isna(cell) and text == feature["category"]
    if pd.isna(cell) or "unit" not in feature:
        return np.nan if pd.isna(cell) else float(cell)
    unit = pd.Timedelta(**{feature["unit"]: 1})
    if feature["origin"] == "00:00":
        return pd.Timedelta(str(cell)) / unit
    instant = pd.to_datetime(cell, utc=True, dayfirst=feature.get("order") == "day-first")
    return (instant - pd.to_datetime(feature["origin"], utc=True)) / unit


class AgreementTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def by_command(self, fitted, X):
        """Doubles, since pandas writes a float32 with too few digits to stand for its double."""
        fitted.save(self.folder / "model.json")
        wide = {name: np.float64 for name, kind in X.dtypes.items() if kind == np.float32}
        X.astype(wide).to_csv(self.folder / "X.csv", index=False)
        command = [COMMAND, "predict", "model.json", "X.csv", "--json"]
        return json.loads(subprocess.check_output(command, cwd=self.folder))["predictions"]

    def by_c(self, fitted, X, library):
        compiler = ["cc", "-shared", "-fPIC", "-ffp-contract=off", "-xc", "-", "-lm", "-o", library]
        subprocess.run(compiler, input=fitted.export("c").encode(), check=True)
        predict = ctypes.CDLL(library).predict
        predict.restype = ctypes.c_int if hasattr(fitted, "classes_") else ctypes.c_double
        features = json.loads(fitted.model_)["features"]
        rows = [
            [c_value(row[f["number"] - 1], f) for f in features] for row in X.astype(object).values
        ]
        found = [predict((ctypes.c_double * len(row))(*row)) for row in rows]
        return fitted.classes_[found] if hasattr(fitted, "classes_") else found

    def by_python(self, fitted, X):
        module = {}
        exec(fitted.export("python"), module)
        return module["predict"](X)

    def check(self, seed):
        _, X, y = random_table(seed)
        labels = np.where(y > np.median(y), "=high", "lo\u0301w")
        kind, y = (LinealClassifier, labels) if seed % 3 == 2 else (LinealRegressor, y)
        fitted = kind(generations=8, population=60, random_state=seed, n_jobs=1).fit(X, y)
        expected = fitted.predict(X)
        self.assertEqual(self.by_command(fitted, X), list(expected))
        for row in range(0, ROWS, 7):
            alone = X[row : row + 1]
            self.assertEqual(fitted.predict(alone), expected[row])
            self.assertEqual(fitted.predict(alone.astype(object).infer_objects()), expected[row])
        if "magnifies rounding" in fitted.export("python"):
            return False
        for found in (
            self.by_c(fitted, X, self.folder / f"{seed}.so"),
            self.by_python(fitted, X),
            self.by_python(fitted, X.iloc[:, ::-1] if "" not in X else X),
            self.by_python(fitted, X.astype(object).values.tolist()),
        ):
            if kind is LinealClassifier:
                self.assertEqual(list(found), list(expected))
            else:
                np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-3)
        return True

    def test_all_four_agree(self):
        count, compared = int(os.environ.get("LINEAL_TABLES", len(KINDS))), 0
        for seed in range(count):
            kinds, X, _ = random_table(seed)
            with self.subTest(seed=seed, kinds=kinds, names=[*X]), warnings.catch_warnings():
                warnings.simplefilter("ignore", LinealWarning)
                compared += self.check(seed)
        print(f"{compared} of {count} exports were compared; the others warn of rounding")
        self.assertGreater(compared, 0.7 * count)

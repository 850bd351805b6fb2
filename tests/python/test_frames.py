"""Data frames: their names, types and gaps."""

import datetime
import decimal
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from lineal import Evaluator, LinealClassifier, LinealRegressor, LinealWarning, profile

DRAW = np.random.default_rng(2)
A, B = DRAW.uniform(1, 2, (2, 60))
KIND = np.array([*"uvw"] * 20)
DAYS = np.arange(60)
DATES = np.datetime64("2023-01-01") + DAYS

# Each makes its kind of frame from an Arrow table.
KINDS = {
    "pandas": pa.Table.to_pandas,
    "pandas on Arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "Polars": pl.from_arrow,
    "Arrow": lambda table: table,
    "Arrow's batch": lambda table: table.to_batches()[0],
}


def with_gap(values, kind=None):
    """The row in the middle is missing."""
    return pa.array([None if row == 30 else value for row, value in enumerate(values)], kind)


def fit(X, y, generations=15, **options):
    return LinealRegressor(generations=generations, random_state=1, n_jobs=1, **options).fit(X, y)


class FrameTest(unittest.TestCase):
    def setUp(self):
        catcher = warnings.catch_warnings()
        catcher.__enter__()
        self.addCleanup(catcher.__exit__, None, None, None)
        warnings.simplefilter("ignore", LinealWarning)

    def assert_learns(self, X, y, **options):
        fitted = fit(X, y, **options)
        np.testing.assert_allclose(fitted.predict(X), y, atol=1e-3)
        return fitted

    def test_names_that_are_numbers_address_nothing(self):
        self.assert_learns(pd.DataFrame({"0": A, "1": B, "kind": KIND}), 3 * A + (KIND == "u"))
        self.assert_learns(pd.DataFrame({"4": A, "b": B, "kind": KIND}), 3 * A)
        self.assert_learns(pd.DataFrame({0: A, 1: KIND}), 3 * A + (KIND == "u"))

    def test_every_kind_of_date_gives_the_same_days(self):
        stamps = pd.Series(DATES.astype("M8[ns]"))
        for column in (
            stamps,
            stamps.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
            stamps.dt.date,
            stamps.astype("category"),
            stamps.dt.strftime("%d/%m/%Y"),
        ):
            fitted = self.assert_learns(pd.DataFrame({"date": column}), 20 + 0.5 * DAYS)
            self.assertIn("where date is in days since 2023-01-01", fitted.formula_)
            later = pd.DataFrame({"date": [datetime.datetime(2023, 4, 11, 12)]})
            self.assertAlmostEqual(fitted.predict(later)[0], 70.25, 3)
        for rows in (DATES[:, None], [[date] for date in DATES]):
            self.assertIn("days since", self.assert_learns(rows, 20 + 0.5 * DAYS).formula_)
        for y in (stamps, stamps.dt.tz_localize("UTC")):
            np.testing.assert_allclose(fit(DAYS[:, None], y).predict([[7]]), 7, atol=1e-3)

    def test_a_missing_date_leaves_a_line_a_line_in_every_kind_of_frame(self):
        table = pa.table({"d": with_gap(DATES.tolist()), "y": np.where(DAYS == 30, 29, DAYS)})
        for name, make in KINDS.items():
            with self.subTest(name):
                X = make(table.select(["d"]))
                fitted = fit(X, make(table)["y"], 3)
                self.assertEqual(fitted.formula_, "y = d\nwhere d is in days since 2023-01-01")
                np.testing.assert_array_equal(fitted.predict(X), table["y"])

    def test_every_kind_of_frame_reads_every_type_alike(self):
        stamps = DATES.astype("M8[us]").tolist()
        columns = [
            (with_gap(stamps, pa.timestamp("s")), DAYS),
            (with_gap(stamps, pa.timestamp("ns", "Asia/Tokyo")), DAYS),
            (with_gap(stamps).dictionary_encode(), DAYS),
            (with_gap(DATES.tolist(), pa.date64()), DAYS),
            (with_gap([datetime.timedelta(int(day)) for day in DAYS]), DAYS),
            (with_gap([datetime.time(9, 0, day) for day in DAYS]), DAYS),
            (with_gap([decimal.Decimal(int(day)) / 4 for day in DAYS]), DAYS),
            (with_gap(2**60 + 2**40 * DAYS), DAYS),
            (with_gap(DAYS % 4 > 0), DAYS % 4 > 0),
            (with_gap(KIND), KIND == "v"),
            (with_gap(KIND, pa.string_view()), KIND == "v"),
            (with_gap(KIND).dictionary_encode(), KIND == "v"),
        ]
        for column, line in columns:
            table, y = (
                pa.table({"x": column}),
                2.0 * np.where(DAYS == 30, np.median(np.delete(line, 30) * 1), line),
            )
            fitted = fit(table, y, 0, population=20)
            for name, make in KINDS.items():
                with self.subTest(name, type=column.type):
                    np.testing.assert_allclose(fitted.predict(make(table)), y, atol=1e-3)
        table = pa.table({f"x{place}": column for place, (column, _) in enumerate(columns)})
        models = {fit(make(table), A, 0, population=20).model_ for make in KINDS.values()}
        self.assertEqual(len(models), 1)

    def test_names_weights_and_labels_work_in_every_kind_of_frame(self):
        table = pa.table({"a": A, "kind": KIND, "y": pa.array(KIND).dictionary_encode()})
        for name, make in KINDS.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                X, turned = make(table.select([0, 1])), make(table.select([1, 0]))
                fitted = LinealClassifier(generations=3, random_state=1, n_jobs=1)
                fitted.fit(X, make(table)["y"], make(table)["a"])
                self.assertEqual(fitted.predict(X).tolist(), KIND.tolist())
                with self.assertRaisesRegex(ValueError, "feature names should match"):
                    fitted.predict(turned)
                fitted.save(path := Path(folder, "model.json"))
                self.assertEqual(fitted.load(path).predict(turned).tolist(), KIND.tolist())
                with self.assertRaisesRegex(ValueError, "y has missing values"):
                    fitted.fit(X, make(pa.table({"y": with_gap(KIND)}))["y"])

    def test_evaluators_studies_and_exports_read_every_kind_of_frame(self):
        table = pa.table({"n": with_gap(DAYS), "d": with_gap(DATES.tolist()), "a": A})
        fitted, exported = fit(table.select(["d", "a"]), DAYS + A), {}
        exec(fitted.export("python"), exported)
        for name, make in KINDS.items():
            with self.subTest(name):
                outputs = Evaluator(make(table.select(["n", "a"])), A).outputs(["f1"])[0]
                self.assertEqual(outputs[29:32].tolist(), [29, 29, 31])
                for columns in (["d"], ["a", "d"]):
                    with self.assertRaisesRegex(TypeError, "X must hold real numbers"):
                        Evaluator(make(table.select(columns)), A)
                np.testing.assert_allclose(
                    exported["predict"](make(table.select(["a", "d"]))),
                    fitted.predict(table.select(["d", "a"])),
                    1e-5,
                )
        with self.assertWarnsRegex(LinealWarning, "d in days since"):
            profile(pl.from_arrow(table), pl.Series(B), seconds=0.05, population=20)

    def test_a_spreadsheet_s_error_does_not_turn_numbers_into_text(self):
        X = pd.DataFrame({"a": [*map(str, A[:-1]), "#DIV/0!"]})
        self.assert_learns(X, 2 * np.append(A[:-1], np.median(A[:-1])))

    def test_ambiguous_dates_need_a_setting(self):
        X = pd.DataFrame({"date": [f"01/{month:02}/2023" for month in range(1, 13)]})
        with self.assertRaisesRegex(ValueError, "'01/02/2023' is ambiguous"):
            fit(X, DAYS[:12])
        self.assert_learns(X, DAYS[:12], settings={"dates": "month-first"})

    def test_booleans_with_gaps_are_numbers_beside_a_text_column(self):
        flags = [None if i == 5 else i % 4 > 0 for i in range(60)]
        for kind in (object, "boolean", "Int64"):
            X = pd.DataFrame({"flag": pd.Series(flags).astype(kind), "kind": KIND})
            self.assert_learns(X, [2.5 * (flag is not False) for flag in flags])

    def test_a_column_keeps_its_kind_whatever_the_rows_to_predict_look_like(self):
        X = pd.DataFrame({"rooms": [1, True, "4+"] * 20, "a": A})
        fitted = self.assert_learns(X, A + [0, 3, 7] * 20)
        alone = [pd.DataFrame({"rooms": [x], "a": ["2"]}) for x in (1, 1.0, True)]
        np.testing.assert_allclose([fitted.predict(row)[0] for row in alone], [2, 2, 5], atol=1e-3)
        with self.assertRaisesRegex(ValueError, r"row 1: column 2 \(a\): in training it held numb"):
            fitted.predict(pd.DataFrame({"rooms": [1], "a": DATES[:1]}))

    def test_notices_are_warnings_from_the_caller_s_line(self):
        X = pd.DataFrame({"id": [f"row {i}" for i in DAYS], "kind": KIND})
        with self.assertWarnsRegex(LinealWarning, "Left out 'id'") as caught:
            fitted = fit(X, 2.5 * (KIND == "u"))
        self.assertEqual(caught.filename, __file__)
        with self.assertWarnsRegex(LinealWarning, r"'U' in kind \(training had 'u'\)"):
            fitted.predict(X.assign(kind="U"))
        with self.assertWarnsRegex(LinealWarning, "^the target 'y' has only one class"):
            LinealClassifier(generations=0).fit(A[:, None], ["ok"] * 60)
        with self.assertWarnsRegex(LinealWarning, "--validation 0.3 has no effect"):
            fit(A[:9, None], B[:9], 0, settings={"validation": 0.3})
        with self.assertWarnsRegex(LinealWarning, "1 of 1 predictions are not finite"):
            fit(A[:, None], 9 * A).predict([[3e38]])

    def test_clean_numbers_draw_no_warning(self):
        warnings.simplefilter("error")
        fitted = self.assert_learns(pd.DataFrame({"a": A, "b": B}), A * B)
        self.assertIn("def predict", fitted.export("python"))
        fit(A[:, None], A + B / 9, 1, settings={"memo": np.True_}, ops=np.array(["add", "mul"]))

    def test_weights_may_span_any_range(self):
        x = np.linspace(0, 1, 200)
        for weights in (np.exp(-0.5 * np.arange(200)), np.exp(-3.0 * np.arange(200)) * 1e200):
            fitted = LinealRegressor(generations=5).fit(x[:, None], 2 * x + 1, weights)
            np.testing.assert_allclose(fitted.predict(x[:2, None]), 2 * x[:2] + 1, atol=0.02)

    def test_masked_cells_are_missing(self):
        hidden = np.column_stack([DAYS % 7 == 0, DAYS % 9 == 1])
        X = np.column_stack([A, B])
        masked, gaps = (
            np.ma.array(np.where(hidden, 1e6, X), mask=hidden),
            np.where(hidden, np.nan, X),
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", LinealWarning)
            expected = fit(gaps, A + B).predict(gaps)
            np.testing.assert_array_equal(fit(masked, A + B).predict(masked), expected)
        losses = [Evaluator(each, A).losses(["r[1] = f1 + f2"]) for each in (masked, gaps)]
        np.testing.assert_array_equal(*losses)
        with self.assertRaisesRegex(ValueError, "NaN"):
            fit(X, masked[:, 0])
        with self.assertRaisesRegex(ValueError, "missing values"):
            LinealClassifier().fit(X, np.ma.array(KIND, mask=hidden[:, 0]))
        with self.assertRaisesRegex(ValueError, "NaN"):
            LinealRegressor().fit(X, A, sample_weight=masked[:, 0])

    def test_bad_arguments_are_refused(self):
        X = pd.DataFrame({"a": A, "kind": KIND})
        fitted = fit(X, A, 0)
        for kind, cause, attempt in [
            (TypeError, "form must be", lambda: fitted.export(None)),
            (ValueError, "NUL", lambda: fitted.export("c\0")),
            (TypeError, "PathLike", lambda: fitted.save(None)),
            (ValueError, "NUL", lambda: fitted.save("model\0.json")),
            (ValueError, "data frame", lambda: fitted.predict(None)),
            (ValueError, "no rows", lambda: fitted.predict(X[:0])),
            (ValueError, "NUL", lambda: fit(X.assign(kind="u\0v"), A)),
            (TypeError, "collect it", lambda: fit(pl.LazyFrame({"a": A}), A)),
            (ValueError, "'a' holds List", lambda: fit(pl.DataFrame({"a": [[1]] * 60}), A)),
            (ValueError, "complex", lambda: fit(X.assign(a=1j), A)),
            (ValueError, "not finite", lambda: fit(X.assign(a=np.inf), A)),
            (TypeError, "must be a dict", lambda: fit(X, A, settings=["memo"])),
            (TypeError, "must be a string", lambda: fit(X, A, settings={1: 2})),
            (ValueError, "n_jobs", lambda: LinealRegressor(n_jobs="all").fit(X, A)),
        ]:
            with self.subTest(cause), self.assertRaisesRegex(kind, cause):
                attempt()

"""lineal fit: values and errors against closed forms, groups, intervals and bad input."""

import csv
import io
import math
import random
import subprocess
import sys

import numpy as np
from harness import CASES, CommandTest

DECAY = ["--formula", "A*exp(-k*t) + c"]
ENZYME = [CASES / "enzyme_samples.csv", "--formula", "V*S/(K + S)", "--by", "sample"]
T_975_OF_10 = 2.228138852


def values_of(result, field="value"):
    return {name: each[field] for name, each in result["parameters"].items()}


class FitTest(CommandTest):
    def decay(self, noise=0.02, mistyped=0):
        draw = random.Random(1)
        rows = [[t / 2, 5 * math.exp(-0.15 * t) + 1 + draw.gauss(0, noise)] for t in range(40)]
        rows[7][1] += mistyped
        return self.table("decay.csv", ["t", "y"], rows)

    def line(self, sigmas=None):
        """Twelve noisy rows, their design matrix and their targets."""
        x = np.arange(12.0)
        y = 2 * x + 5 + np.random.default_rng(1).normal(0, 0.5, 12)
        columns = {"x": x} | ({} if sigmas is None else {"s": sigmas}) | {"y": y}
        data = self.table("line.csv", [*columns], np.column_stack([*columns.values()]).tolist())
        return data, np.column_stack([x, np.ones(12)]), y

    def intervals(self, *arguments):
        _, *rows = csv.reader(io.StringIO(self.lineal("predict", *arguments).stdout))
        return np.array(rows, float)

    def test_a_line_has_the_errors_and_intervals_of_its_closed_form(self):
        data, design, y = self.line()
        result = self.json("fit", data, "--formula", "a*x + b", "--model", "model.json")
        values, (rss,), *_ = np.linalg.lstsq(design, y, rcond=None)
        covariance = rss / 10 * np.linalg.inv(design.T @ design)
        errors = np.sqrt(np.diag(covariance))
        np.testing.assert_allclose([*values_of(result).values()], values, 1e-10)
        np.testing.assert_allclose([*values_of(result, "standard_error").values()], errors, 1e-9)
        np.testing.assert_allclose(
            [*values_of(result, "high").values()], values + T_975_OF_10 * errors, 1e-8
        )
        self.assertAlmostEqual(result["correlations"]["a"]["b"], covariance[0, 1] / errors.prod())
        self.assertAlmostEqual(result["rss"], rss)
        self.assertEqual((result["degrees_of_freedom"], result["converged"]), (10, True))

        margins = T_975_OF_10 * np.sqrt(rss / 10 + (design @ covariance * design).sum(1))
        expected = design @ values + margins * np.array([[0], [-1], [1]])
        np.testing.assert_allclose(
            self.intervals("model.json", data, "--interval", 0.95), expected.T, 1e-8
        )

    def test_errors_come_from_the_error_bars(self):
        for scale in (1, 0.01):
            sigmas = scale * np.linspace(0.3, 0.8, 12)
            data, design, y = self.line(sigmas)
            result = self.json("fit", data, "--formula", "a*x + b", "--sigma", "s")
            weighted = design / sigmas[:, None]
            _, (chi_squared,), *_ = np.linalg.lstsq(weighted, y / sigmas, rcond=None)
            errors = np.sqrt(np.diag(np.linalg.inv(weighted.T @ weighted)))
            np.testing.assert_allclose(
                [*values_of(result, "standard_error").values()], errors, 1e-6
            )
            self.assertAlmostEqual(result["chi_squared"] / chi_squared, 1, 6)
            self.assertEqual("chi-squared" in " ".join(result["warnings"]), scale < 1)

    def test_the_formula_is_left_as_it_is(self):
        result = self.json("fit", CASES / "noisy_power.csv", "--formula", "a*x^p")
        self.assertAlmostEqual(values_of(result)["a"], 3.26, delta=0.005)
        self.assertAlmostEqual(values_of(result, "standard_error")["a"], 0.12, delta=0.005)
        self.assertAlmostEqual(values_of(result, "standard_error")["p"], 0.019, delta=0.001)

    def test_no_start_is_needed(self):
        for formula, law, truth in [
            (
                "A*exp(-(x - m)^2/(2*s^2))",
                lambda x: 9e4 * math.exp(-((x - 731) ** 2) / 288),
                {"A": 9e4, "m": 731},
            ),
            (
                "A/(1 + exp((m - x)/s))",
                lambda x: 2e-3 / (1 + math.exp((480 - x) / 55)),
                {"A": 2e-3, "m": 480, "s": 55},
            ),
        ]:
            data = self.table("hard.csv", ["x", "y"], [[x, law(x)] for x in range(0, 1000, 5)])
            found = values_of(self.json("fit", data, "--formula", formula))
            for name, value in truth.items():
                self.assertAlmostEqual(found[name] / value, 1, 7, formula)

    def test_parameters_are_fixed_and_bounded(self):
        result = self.json("fit", self.decay(), *DECAY, "--fix", "c=1", "--bound", "k=:0.25")
        self.assertEqual(values_of(result, "state"), {"A": "fitted", "k": "at_bound", "c": "fixed"})
        self.assertEqual([values_of(result)[name] for name in "kc"], [0.25, 1])

    def test_a_robust_loss_sets_a_mistyped_row_aside(self):
        data = self.decay(mistyped=30)
        plain = self.json("fit", data, *DECAY)
        self.assertIn("Line 9 lies far", plain["notes"])
        self.assertGreater(abs(values_of(plain)["k"] - 0.3), 0.05)
        for loss in ("huber", "absolute"):
            robust = self.json("fit", data, *DECAY, "--loss", loss)
            self.assertAlmostEqual(values_of(robust)["k"], 0.3, delta=0.005)

    def test_what_the_data_cannot_determine_is_said(self):
        result = self.json("fit", self.decay(), "--formula", "A*B*exp(-k*t) + c")
        self.assertIn("cannot determine A, B:", result["warnings"][0])
        errors = values_of(result, "standard_error")
        self.assertEqual([name for name in errors if errors[name] is None], ["A", "B"])

    def test_correlated_residuals_are_said(self):
        self.assertEqual(self.json("fit", self.decay(), *DECAY)["warnings"], [])
        result = self.json("fit", self.decay(), "--formula", "a*t + b")
        self.assertIn("residuals are correlated", result["warnings"][0])

    def test_a_found_formula_is_handed_over_in_one_step(self):
        self.lineal("run", CASES / "small_noisy_line.csv", "--generations", 20, "--model", "m.json")
        result = self.json("fit", CASES / "small_noisy_line.csv", "--from", "m.json")
        self.assertEqual(result["formula"], "a*x + b")
        self.assertAlmostEqual(values_of(result)["a"], 3, delta=0.1)

    def test_a_found_formula_has_errors_that_allow_for_its_plain_values(self):
        flags = ["--guess", "3*x^0.55", "--generations", 0]
        constants = self.json("run", CASES / "noisy_power.csv", *flags)["best"]["constants"]
        self.assertAlmostEqual(constants[0]["value"], 3.26, delta=0.01)
        self.assertAlmostEqual(constants[0]["standard_error"], 0.12, delta=0.01)
        self.assertAlmostEqual(constants[1]["standard_error"], 0.019, delta=0.002)

    def test_the_report_plots_the_curve_and_the_residuals(self):
        self.lineal("fit", self.decay(), *DECAY, "--report", "fit.html")
        headings = " ".join(self.browse("fit.html").text_of("h2"))
        self.assertRegex(headings, "The formula over the training rows.*Residuals")
        self.assertIn("95% band", self.read("fit.html"))

    def test_bad_input_is_named(self):
        data = self.table("d.csv", ["time", "y"], [[t, t * t] for t in range(9)])
        for cause, flags in [
            ("no column 'tiem'; is it 'time'?", ["a*tiem"]),
            ("k=2 lies outside its bounds", ["k*time", "--start", "k=2", "--bound", "k=0:1"]),
            ("no parameter 'q'", ["k*time", "--fix", "q=1"]),
            ("expected ')'", ["k*(time"]),
        ]:
            self.refused(2, cause, "fit", data, "--formula", *flags)
        self.refused(1, "no value on line 2", "fit", data, "--formula", "a*log(time)")
        self.refused(2, "--formula", "fit", data)

    def test_groups_get_what_each_would_get_alone(self):
        grouped = values_of(self.json("fit", *ENZYME))
        with ENZYME[0].open() as file:
            rows = [row[1:] for row in csv.reader(file) if row[0] == "D"]
        alone = self.json("fit", self.table("d.csv", ["S", "v"], rows), *ENZYME[1:3])
        for name, value in values_of(alone).items():
            self.assertAlmostEqual(grouped[f"{name}[D]"] / value, 1, 7)

    def test_a_shared_parameter_has_the_errors_of_the_whole_system(self):
        draw = np.random.default_rng(2)
        group, x = np.arange(30) % 3, draw.uniform(0, 5, 30)
        y = 2 * x + group + draw.normal(0, 0.1, 30)
        data = self.table(
            "g.csv", ["g", "x", "y"], zip(np.array([*"pqr"])[group], x, y, strict=True)
        )
        result = self.json("fit", data, "--formula", "a*x + b", "--by", "g", "--shared", "a")
        design = np.column_stack([x, np.eye(3)[group]])
        values, (rss,), *_ = np.linalg.lstsq(design, y, rcond=None)
        errors = np.sqrt(np.diag(rss / 26 * np.linalg.inv(design.T @ design)))
        found = [result["parameters"][key] for key in ("a", "b[p]", "b[q]", "b[r]")]
        np.testing.assert_allclose([each["value"] for each in found], values, 1e-8)
        np.testing.assert_allclose([each["standard_error"] for each in found], errors, 1e-8)

    def test_a_model_with_groups_predicts_and_exports_and_refuses_a_new_group(self):
        found = values_of(self.json("fit", *ENZYME, "--model", "model.json"))
        expected = found["V[B]"] * 2 / (found["K[B]"] + 2)
        (own,) = self.predictions("model.json", self.write("new.csv", "S,sample\n2,B\n"))
        self.assertAlmostEqual(float(own), expected, 12)
        self.write("model.py", self.lineal("export", "model.json", "--to", "python").stdout)
        script = "import model; print(model.predict({'sample': ['B'], 'S': [2]})[0])"
        printed = subprocess.check_output([sys.executable, "-B", "-c", script], cwd=self.folder)
        self.assertAlmostEqual(float(printed), expected, 12)
        main = (
            '#include <stdio.h>\nint main(void) { printf("%.17g", predict((double[]){1, 2})); }\n'
        )
        self.write("model.c", self.lineal("export", "model.json", "--to", "c").stdout + main)
        subprocess.run(["cc", "-Werror", "model.c", "-lm"], cwd=self.folder, check=True)
        self.assertAlmostEqual(float(subprocess.check_output(self.folder / "a.out")), expected, 12)
        unseen = self.write("new.csv", "S,sample\n2,Z\n")
        self.refused(1, "has not seen the group 'Z'", "predict", "model.json", unseen)

    def test_a_search_finds_one_law_for_all_groups(self):
        lines = self.json("run", CASES / "group_lines.csv", "--by", "cell")
        self.assertEqual(lines["formula"], "a*x + b")
        for group, slope in {"a": 1.5, "b": -3, "c": 0.7}.items():
            self.assertAlmostEqual(values_of(lines)[f"a[{group}]"], slope, 4)
        enzyme = self.json("run", ENZYME[0], "--by", "sample")
        self.assertEqual(enzyme["formula"], "a*S/(S + b)")

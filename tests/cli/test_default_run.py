"""The run with no flags on tables with outliers, uneven noise, copies, regimes and rare rows."""

import cmath
import json
import math
import random

from harness import CASES, CommandTest, uniform_rows


class DefaultRunTest(CommandTest):
    def fit(self, data, *flags):
        data = CASES / f"{data}.csv" if isinstance(data, str) and "." not in data else data
        return self.json("run", data, "--model", "model.json", *flags)

    def formula(self, data, *flags):
        return self.fit(data, *flags)["best"]["formula"].splitlines()[0]

    def report(self, name, *flags):
        return " ".join(self.lineal("run", CASES / f"{name}.csv", *flags).stdout.split())

    def assert_follows(self, law, header, rows, tolerance):
        found = self.predictions("model.json", self.table("new.csv", header, rows))
        for value, row in zip(found, rows, strict=True):
            self.assertAlmostEqual(float(value) / law(*row), 1, delta=tolerance, msg=row)

    def test_an_outlier_is_left_out_and_named_by_its_line(self):
        for flags in ([], ["--holdout", 0.1]):
            result = self.fit("outlier_spike", *flags)
            self.assert_follows(lambda x: 5 * math.exp(-0.4 * x) + 1, ["x"], [[1], [8.1]], 0.02)
            self.assertRegex(result["warnings"][0], r"^1 row is an outlier.*line 82 has 123\.759")
            self.assertLess(max(c["standard_error"] for c in result["best"]["constants"]), 0.1)

    def test_a_chosen_loss_or_no_noise_model_fits_every_row(self):
        for flags in (["--loss", "squared"], ["--noise", "off"]):
            result = self.fit("outlier_spike", "--guess", "2*x + 3", "--generations", 0, *flags)
            self.assertNotIn("outlier", " ".join(result["warnings"]))
            self.assertGreaterEqual(result["train"]["score"], -1e-3)

    def test_a_threshold_at_one_of_the_values_splits_the_rows_as_in_the_search(self):
        draw = random.Random(1)
        levels = [0.0254, 0.0508, 0.1016, 0.1524, 0.2286, 0.3048]
        rows = [[draw.choice(levels), draw.choice(levels), draw.random()] for _ in range(600)]
        for row in rows:
            a, b, x = (levels.index(row[0]), levels.index(row[1]), row[2])
            row.append(x ** (a % 3) * (b % 4) + (a > b) * x + draw.gauss(0, 0.05))
        table = self.table("levels.csv", ["a", "b", "x", "y"], rows)
        flags = ["--validation", 0, "--noise", "off", "--formulas", 0, "--generations", 30]
        for member in self.fit(table, *flags)["front"]:
            self.assertLess(
                member["train"]["loss"], 1.03 * member["search_loss"], member["formula"]
            )

    def test_rare_values_beside_one_common_value_are_no_outliers(self):
        draw = random.Random(1)
        rows = [[x, (x > 0.97) * draw.gauss(50, 5)] for (x,) in uniform_rows(400, (0, 1))]
        result = self.fit(self.table("rare.csv", ["x", "y"], rows), "--generations", 40)
        self.assertGreater(result["train"]["score"], 0.95)

    def test_noise_that_grows_biases_no_constant(self):
        self.assertRegex(self.formula("proportional_noise"), r"^y = (1\.01\d*\*)?x\^2$")
        self.assertIn("errors grow with the value", self.report("proportional_noise"))
        self.fit("power_heavy_noise")
        rows = [[1, 1, 1, 1, 1], [2, 2, 2, 2, 2], [1.2, 1, 2.5, 2, 1]]
        self.assert_follows(lambda a, b, c, d, e: 7.3 * c**1.4 * d / a**1.8, [*"abcde"], rows, 0.1)

    def test_few_rows_give_their_curve(self):
        self.assertEqual(self.formula("six_row_power", "--generations", 30), "y = 0.8*x^4")
        self.assertGreater(self.fit("sigmoid", "--generations", 50)["train"]["score"], 0.98)

    def test_nothing_is_clamped_inside_the_ranges(self):
        self.fit("skewed_product")
        self.assert_follows(lambda u, v: 10 * u * v, ["u", "v"], [[12, 12]], 0.03)

    def test_copies_of_rows_are_no_evidence(self):
        self.assertEqual(self.fit("repeated_rows", "--ignore", "sg")["best"]["length"], 3)
        self.assert_follows(lambda x: 3 * math.exp(-0.4 * x), ["x"], [[0], [2], [5]], 0.05)
        self.assertIn("90 rows are copies", self.report("repeated_rows", "--ignore", "sg"))

    def test_correlated_errors_invent_no_term(self):
        flags = ["predator_prey_slopes", "--target", "dx", "--ignore", "dy"]
        self.assertEqual(self.fit(*flags)["best"]["length"], 3)
        self.assert_follows(lambda x, y: 1.1 * x - 0.4 * x * y, ["x", "y"], [[2, 1], [5, 6]], 0.01)
        self.assertIn("neighbouring rows", self.report(*flags))

    def test_a_jump_is_found(self):
        self.assertEqual(self.fit("jump_noisy")["best"]["length"], 4)
        rows = [[1], [3.9], [4.1], [9]]
        self.assert_follows(lambda x: 2 * x + 1 if x < 4 else 20 - x, ["x"], rows, 0.03)

    def test_three_cycles_in_heavy_noise_are_all_kept(self):
        times = self.table("times.csv", ["x"], [[x] for x in range(168)])
        for seed in range(1, 6):
            self.assertLess(self.fit("season_phases", "--seed", seed)["best"]["length"], 16)
            values = [float(value) - 10 for value in self.predictions("model.json", times)]
            for period, amplitude in [(12, 3), (27, 2), (44, 1.5)]:
                turn = cmath.exp(2j * math.pi / period)
                found = abs(sum(value * turn**x for x, value in enumerate(values))) / 84
                self.assertAlmostEqual(found, amplitude, delta=0.6, msg=(seed, period))

    def test_whole_numbers_that_follow_a_law_are_no_classes(self):
        self.assertEqual(self.formula("ten_levels"), "y = 3*x + 2")
        dice = [[a, b, a + b] for a in range(1, 7) for b in range(1, 7)] * 3
        self.assertEqual(self.formula(self.table("dice.csv", [*"aby"], dice)), "y = a + b")
        self.fit("ten_levels", "--loss", "log", "--generations", 0)
        self.assertEqual(len(json.loads(self.read("model.json"))["classes"]), 10)

    def test_a_rare_class_and_a_rare_regime_survive_the_sample(self):
        rows = uniform_rows(20000, (0, 1), (0, 1))
        rare = sum(a > 0.999 for a, _ in rows)
        data = self.table("rare.csv", [*"aby"], [[a, b, "nr"[a > 0.999]] for a, b in rows])
        flags = ["--sample", 2000, "--generations", 100, "--model", "model.json"]
        self.assertIn("rare classes", self.lineal("run", data, *flags).stdout.replace("\n", " "))
        self.assertAlmostEqual(self.predictions("model.json", data).count("r"), rare, delta=4)
        data = self.table("rule.csv", [*"aby"], [[a, b, b + 100 * (a > 0.999)] for a, b in rows])
        self.assertGreater(self.fit(data, "--sample", 2000)["train"]["score"], 0.9)

    def test_real_magnitudes_come_out_plainly(self):
        self.assertEqual(self.formula("tiny_constant"), "y = 5.2e-83*(m/r)^5")
        self.assertEqual(self.formula("epoch_difference", "--generations", 30), "y = end - start")
        self.assertGreater(self.fit("far_from_zero")["train"]["score"], 1 - 1e-9)
        self.refused(1, "only float32", "export", "model.json", "--to", "program")

    def test_a_duration_is_read_from_two_times_in_milliseconds(self):
        rows = uniform_rows(300, (1.7e12, 2e12), (1, 100), (1, 5))
        rows = [[int(t), int(t) + int(d), other, int(d)] for t, d, other in rows]
        data = self.table("times.csv", ["start", "end", "other", "y"], rows)
        formula = self.fit(data, "--generations", 2)["best"]["formula"]
        self.assertEqual(formula.splitlines()[0], "y = end - start")

    def test_a_law_with_a_pole_is_found_and_flagged(self):
        rows = [[a, b, a**5 / b**3] for a, b in uniform_rows(500, (-1, 1), (-1, 1))]
        result = self.fit(self.table("pole.csv", [*"aby"], rows))
        self.assertEqual(result["best"]["formula"].splitlines()[0], "y = a^5/b^3")
        self.assertIn("may have a pole", result["warnings"][0])

    def test_atan_is_searched_and_fitted(self):
        rows = [[x, 2 * math.atan(0.7 * x)] for (x,) in uniform_rows(200, (-9, 9))]
        data = self.table("atan.csv", ["x", "y"], rows)
        self.assertEqual(self.formula(data, "--ops", "add,mul,atan"), "y = 2*atan(0.7*x)")

    def test_a_run_ends_at_the_noise_or_says_whether_time_would_help(self):
        self.assertLess(self.fit("skewed_product")["generations"], 100)
        self.assertIn("ended by itself", self.report("skewed_product"))
        done = self.lineal("run", CASES / "skewed_product.csv", "--generations", 60)
        self.assertIn("More time is unlikely to help", done.stdout)

    def test_a_long_model_has_a_short_one_beside_it_and_every_member_a_test_score(self):
        rows = uniform_rows(600, *[(0, 3)] * 8)
        rows = [
            [*row, sum(math.sin(i * x) * row[i - 1] for i, x in enumerate(row))] for row in rows
        ]
        flags = ["run", self.table("long.csv", [*"abcdefghy"], rows), "--holdout", 0.25]
        flags += ["--generations", 30]
        text = self.lineal(*flags).stdout
        self.assertRegex(
            text, r"The best short model, --pick \d+, has size \d+. Its R2 on the test"
        )
        self.assertIn("More time is likely to help", text)
        for place, member in list(enumerate(self.json(*flags)["front"], 1))[1::9]:
            self.assertEqual(member["test"], self.json(*flags, "--pick", place)["test"])

"""Models of small, noisy and wide tables: what is chosen, and what it does between the rows."""

import csv
import math
import random

from harness import CASES, CommandTest, uniform_rows

BRIEFLY = ["--generations", 40]


def columns_of(path):
    with path.open() as file:
        header, *rows = csv.reader(file)
    return header, [[*map(float, row)] for row in rows]


class TrustTest(CommandTest):
    def fit(self, data, *flags):
        return self.json("run", data, "--model", "model.json", *flags)

    def predict(self, header, rows):
        return [*map(float, self.predictions("model.json", self.table("new.csv", header, rows)))]

    def assert_follows(self, law, header, rows, tolerance):
        for found, row in zip(self.predict(header, rows), rows, strict=True):
            self.assertAlmostEqual(found / law(*row), 1, delta=tolerance, msg=row)

    def test_noise_gives_a_constant_and_says_so(self):
        result = self.fit(CASES / "noise30.csv", *BRIEFLY)
        self.assertEqual(result["best"]["length"], 1)
        self.assertIn("nothing was found", " ".join(result["warnings"]))

    def test_a_noisy_line_gives_a_line(self):
        result = self.fit(CASES / "small_noisy_line.csv", *BRIEFLY)
        self.assertRegex(result["best"]["formula"], r"^y = (2\.9|3\.0)\d*\*x \+ [45]\.\d+\n$")

    def test_lines_are_found_on_either_side_of_forty_rows(self):
        for count in (5, 39, 41):
            draw = random.Random(count)
            rows = [[x, 2 * x + 9 + draw.gauss(0, 0.5)] for (x,) in uniform_rows(count, (0, 10))]
            self.fit(self.table("line.csv", ["x", "y"], rows), *BRIEFLY)
            self.assert_follows(lambda x: 2 * x + 9, ["x"], [[x / 4] for x in range(6, 34)], 0.1)

    def test_a_linear_model_wins_where_every_feature_counts_a_little(self):
        draw = random.Random(2)
        rows = [[*row, sum(row) + draw.gauss(0, 0.7)] for row in uniform_rows(80, *[(-1, 1)] * 12)]
        result = self.fit(self.table("wide.csv", [*"abcdefghijkl", "y"], rows), *BRIEFLY)
        self.assertEqual(result["front"][result["best"]["candidate"] - 1]["origin"], "linear")

    def test_eight_planets_give_the_third_law(self):
        formula = self.fit(CASES / "small_kepler.csv")["best"]["formula"]
        self.assertRegex(formula, r"^T = (0\.999\d*\*)?a\^1\.5\n$")

    def test_there_is_no_pole_among_the_rows(self):
        for name in ("small_arrhenius_noisy.csv", "pole_on_row.csv"):
            header, rows = columns_of(CASES / name)
            self.fit(CASES / name, "--generations", 40)
            low, high = min(rows)[0], max(rows)[0]
            swept = [[low + (high - low) * step / 5000] for step in range(5001)]
            largest = max(row[1] for row in rows)
            self.assertLess(max(map(abs, self.predict(header[:1], swept))), 1.2 * largest)

    def test_a_long_formula_does_not_stray_where_two_features_part(self):
        draw = random.Random(1)
        rows = []
        for _ in range(600):
            a, c, d = draw.random(), draw.random(), draw.random()
            large = math.exp(7 * a * a)
            y = math.sin(9 * a * c) + abs(d - c) * math.cos(7 * d) + (a > d)
            rows.append([large, draw.uniform(0.5, 2) / large, c, d, y + draw.gauss(0, 0.1)])
        *ranges, (least, most) = ((min(column), max(column)) for column in zip(*rows, strict=True))
        swept = [
            [*row[:place], low + (high - low) * step / 200, *row[place + 1 : -1]]
            for place, (low, high) in enumerate(ranges)
            for row in rows[:30]
            for step in range(201)
        ]
        for seed in (1, 4):
            result = self.fit(self.table("tied.csv", [*"abcdy"], rows), "--seed", seed)
            self.assertGreater(result["train"]["score"], 0.85)
            values = self.predict([*"abcd"], swept)
            self.assertLess(max(max(values) - most, least - min(values)), 2 * (most - least))

    def test_a_pole_does_not_stand_in_for_one_high_cell(self):
        draw = random.Random(1)
        cells = [(a, b) for a in range(5) for b in range(5)] * 16
        rows = [
            [*at, draw.gauss(900, 250) if at == (3, 3) else draw.expovariate(0.05)] for at in cells
        ]
        result = self.fit(self.table("cells.csv", [*"aby"], rows))
        self.assertGreater(result["train"]["score"], 0.9)
        self.assertNotIn("pole", " ".join(result["warnings"]))

    def test_a_true_pole_beside_the_rows_is_kept(self):
        rows = [[b + gap, b, 1 / gap] for b, gap in uniform_rows(200, (1, 9), (0.5, 3))]
        result = self.fit(self.table("gap.csv", ["a", "b", "y"], rows))
        self.assertEqual(result["best"]["formula"].splitlines()[0], "y = 1/(a - b)")

    def test_a_law_is_kept_although_one_row_holds_nearly_all_its_variance(self):
        rows = [*uniform_rows(300, (1, 9), (1, 9)), [5, 0.01]]
        data = self.table("steep.csv", [*"aby"], [[a, b, (a / b) ** 4] for a, b in rows])
        self.assertEqual(self.fit(data)["best"]["formula"], "y = (a/b)^4\n")

    def test_a_quotient_is_found_with_its_pole_among_the_rows(self):
        def law(x):
            return (x**3 + 2) / (x * x - 5)

        self.fit(self.table("q.csv", [*"xy"], [[x, law(x)] for (x,) in uniform_rows(200, (-4, 4))]))
        self.assert_follows(law, ["x"], [[-9], [2.23], [2.24], [30]], 1e-6)

    def test_an_exact_formula_is_written_as_a_person_would(self):
        rows = uniform_rows(200, *[(-3, 3)] * 4)
        rows = [[a, b, c, d, math.hypot(a - b, c - d)] for a, b, c, d in rows]
        guess = "sqrt(a^2 - 2*a*b + b^2 + c^2 - 2*c*d + d^2)"
        found = self.fit(
            self.table("d.csv", [*"abcdy"], rows), "--guess", guess, "--generations", 0
        )
        self.assertRegex(found["best"]["formula"], r"^y = sqrt\(\(. - .\)\^2 \+ \(. - .\)\^2\)\n")
        rows = [[a, b, 1 / (a - b)] for a, b in uniform_rows(200, (5, 9), (1, 4))]
        guess = "0.0001/tanh(0.0001*(a - b))"
        rows = [[f"{cell:.7g}" for cell in row] for row in rows]
        found = self.fit(self.table("g.csv", [*"aby"], rows), "--guess", guess, "--generations", 0)
        self.assertEqual(found["best"]["formula"].splitlines()[0], "y = 1/(a - b)")

    def test_targets_that_span_decades_are_right_at_the_small_end(self):
        for name, law in [
            ("allometry.csv", lambda mass: 3.4 * mass**0.72),
            ("wide_gravity.csv", lambda m1, m2, r: 6.674e-11 * m1 * m2 / r**2),
        ]:
            header, rows = columns_of(CASES / name)
            self.fit(CASES / name, *BRIEFLY)
            self.assert_follows(law, header[:-1], [row[:-1] for row in rows], 0.03)

    def test_targets_that_no_relative_error_fits_are_refused(self):
        for least, cause in [(0, "a target is 0"), (1e-20, "logarithms")]:
            data = self.table("wide.csv", ["x", "y"], [[1, least], [2, 0.5], [3, 7.5]])
            self.refused(2, cause, "run", data, "--loss", "relative")

    def test_error_bars_are_weights_and_no_feature(self):
        barred = self.fit(CASES / "weights.csv", "--sigma", "sigma", *BRIEFLY)
        self.assertEqual(barred["data"]["features"], ["a", "b"])
        self.assertLess(barred["chi_squared"], 1.25 * 200)  # the true law has 1.2 a row
        _, rows = columns_of(CASES / "weights.csv")
        rows = [[a, b, sigma**-2, y] for a, b, sigma, y in rows]
        weighted = self.fit(self.table("w.csv", [*"abwy"], rows), "--weights", "w", *BRIEFLY)
        self.assertEqual(weighted["best"]["formula"], barred["best"]["formula"])

    def test_bad_weights_are_refused_with_their_line(self):
        data = self.write("bad.csv", "x,w,y\n1,1,2\n2,-1,4\n3,0,6\n")
        self.refused(1, "bad.csv:3", "run", data, "--weights", "w")
        self.refused(1, "bad.csv:3", "run", data, "--sigma", "w")
        self.refused(2, "--sigma", "run", data, "--weights", "w", "--sigma", "x")

    def test_huber_forgives_outliers(self):
        draw = random.Random(3)
        rows = [[x, 2 * x + 9 + draw.gauss(0, 0.2)] for (x,) in uniform_rows(200, (0, 10))]
        for row in rows[::10]:
            row[1] += draw.uniform(50, 150)
        self.fit(self.table("outliers.csv", ["x", "y"], rows), "--loss", "huber", *BRIEFLY)
        self.assert_follows(lambda x: 2 * x + 9, ["x"], [[x / 4] for x in range(2, 39)], 0.03)

    def test_predict_counts_the_rows_outside_the_training_range(self):
        self.fit(self.table("line.csv", ["x", "y"], [[x, 2.5 * x] for x in range(20)]))
        new = self.table("new.csv", ["x"], [[-1], [0], [7.5], [19], [25]])
        self.assertEqual(self.json("predict", "model.json", new)["outside_range"], 2)
        self.assertIn("2 of 5 rows", self.lineal("predict", "model.json", new).stderr)

"""Exact formulas, as a person would write them, and the flags that steer the search for them."""

import math
import random

from harness import CASES, CommandTest, uniform_rows


class LawsTest(CommandTest):
    def law(self, function, *ranges):
        rows = [[*row, function(*row)] for row in uniform_rows(200, *ranges)]
        return self.table("law.csv", [*"abc"[: len(ranges)], "y"], rows)

    def formula(self, *arguments):
        return self.json("run", *arguments)["best"]["formula"].strip()

    def test_powers_ratios_and_nested_functions_come_back_exactly(self):
        for expected, function, *ranges in [
            ("2.5*a^0.37", lambda a: 2.5 * a**0.37, (1, 50)),
            ("a*log(b/c)", lambda a, b, c: a * math.log(b / c), (1, 5), (1, 5), (1, 5)),
            ("exp(-0.5*a^2)", lambda a: math.exp(-a * a / 2), (-3, 3)),
            ("sin(a^2)*cos(a) - 1", lambda a: math.sin(a * a) * math.cos(a) - 1, (-1, 1)),
            ("40000*exp(-5200/a)", lambda a: 4e4 * math.exp(-5200 / a), (280, 360)),
            ("a/sqrt(1 - b^2)", lambda a, b: a / math.sqrt(1 - b * b), (1, 5), (0.1, 0.9)),
        ]:
            with self.subTest(expected):
                self.assertEqual(self.formula(self.law(function, *ranges)), f"y = {expected}")

    def test_noise_does_not_earn_a_law_an_ornament(self):
        draw = random.Random(6)
        data = self.law(
            lambda a, b: math.exp(-((a / b) ** 2)) / b + draw.gauss(0, 0.002), (1, 3), (1, 3)
        )
        self.assertRegex(self.formula(data, "--generations", 100), r"^y = exp\(-\(a/b\)\^2\)/b$")

    def test_scales_and_phases_are_folded_away(self):
        self.assertEqual(self.formula(CASES / "print_scales.csv"), "F_kN = 6.674e-14*m1*m2/r^2")
        self.assertEqual(self.formula(CASES / "print_sine.csv"), "y = 2*sin(10*pi*t)")

    def test_an_exact_fit_ends_a_run_that_has_no_limit(self):
        data = self.law(lambda a, b: a * b, (1, 5), (1, 5))
        self.assertLess(self.json("run", data)["generations"], 30)
        self.assertEqual(self.json("run", data, "--generations", 40)["generations"], 40)

    def test_stop_at_ends_the_run_in_the_first_generation_that_reaches_it(self):
        data = CASES / "length_limit.csv"
        self.lineal("run", data, "--generations", 6, "--history", "history.csv")
        header, *rows = (line.split(",") for line in self.read("history.csv").split())
        losses = [float(row[header.index("best_loss")]) for row in rows]
        goal = losses[-1] * 1.001
        first = next(number for number, loss in enumerate(losses) if loss <= goal)
        self.assertGreater(first, 0)
        self.assertEqual(self.json("run", data, "--stop-at", goal)["generations"], first)

    def test_max_size_bounds_every_size_that_is_printed(self):
        for size in (1, 5, 9):
            flags = ["--max-size", size, "--generations", 10, "--model", "model.json"]
            result = self.json("run", CASES / "length_limit.csv", *flags)
            program = self.lineal("export", "model.json", "--to", "program").stdout
            self.assertEqual(program.count("] = "), result["best"]["length"])
            self.assertLessEqual(max(each["size"] for each in result["front"]), size)

    def test_a_guess_has_its_constants_fitted_without_a_search(self):
        data = self.law(lambda a: 7.3 * math.exp(-0.41 * a) + 1.7, (0, 8))
        found = self.formula(data, "--guess", "2*exp(-a) + 3", "--generations", 0)
        self.assertEqual(found, "y = 7.3*exp(-0.41*a) + 1.7")

    def test_a_guess_that_cannot_be_read_is_refused_with_the_cause(self):
        data = self.law(lambda a: a, (0, 8))
        self.refused(2, "speed", "run", data, "--guess", "2*speed")
        self.refused(2, "')'", "run", data, "--guess", "exp(a")

"""What a run shows of its front and its constants, and what a model file keeps of them."""

import csv
import json
import math
import random
from pathlib import Path

from harness import CASES, CommandTest, uniform_rows

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATA = CASES / "length_limit.csv"
RUN = ["run", DATA, "--generations", 10]


class FrontTest(CommandTest):
    def test_every_member_predicts_from_the_model_file_with_its_stated_loss(self):
        front = self.json(*RUN, "--model", "model.json")["front"]
        self.assertGreater(len(front), 2)
        for number, member in enumerate(front, 1):
            loss = self.json("predict", "model.json", DATA, "--pick", number)["loss"]
            self.assertAlmostEqual(loss, member["train"]["loss"], delta=1e-6 * loss)
            text = self.lineal("export", "model.json", "--pick", number).stdout
            self.assertEqual(text.strip(), member["formula"].strip())
        self.refused(2, f"{len(front)}", "export", "model.json", "--pick", len(front) + 1)

    def test_a_stored_front_opens_whole(self):
        model = FIXTURES / "model-1-front.json"
        for number, member in enumerate(json.loads(model.read_text())["front"]["candidates"], 1):
            loss = self.json("predict", model, DATA, "--pick", number)["loss"]
            self.assertAlmostEqual(loss, member["train"]["loss"], delta=1e-6 * loss)

    def test_a_model_without_a_front_says_so(self):
        self.refused(2, "front", "export", FIXTURES / "model-1.json", "--pick", 2)

    def test_the_formula_comes_first_and_all_fits_one_screen(self):
        lines = self.lineal(*RUN).stdout.splitlines()
        self.assertRegex(lines[2], "^Formula, size")
        self.assertLessEqual(len(lines), 32)
        self.assertLessEqual(max(map(len, lines[1:])), 100)
        self.assertNotIn("r[1]", "".join(lines))
        self.assertIn("r[1]", self.lineal(*RUN, "--verbose").stdout)

    def test_standard_errors_are_those_of_least_squares(self):
        draw = random.Random(4)
        rows = [[x, 2.37 * x + 9.41 + draw.gauss(0, 0.3)] for (x,) in uniform_rows(60, (0, 10))]
        result = self.json("run", self.table("line.csv", ["x", "y"], rows), "--generations", 5)
        slope, intercept = result["best"]["constants"]
        mean = sum(x for x, _ in rows) / 60
        squares = sum((x - mean) ** 2 for x, _ in rows)
        deviation = math.sqrt(result["train"]["loss"] * 60 / 58)
        self.assertAlmostEqual(slope["standard_error"] * squares**0.5 / deviation, 1, delta=0.01)
        expected = deviation * math.sqrt(1 / 60 + mean**2 / squares)
        self.assertAlmostEqual(intercept["standard_error"] / expected, 1, delta=0.01)

    def test_probabilities_add_up_and_favour_the_prediction(self):
        draw = random.Random(5)
        rows = [
            [x, "=low" if x < 2 + draw.random() else "mid" if x < 4 + draw.random() else "top"]
            for (x,) in uniform_rows(90, (0, 10))
        ]
        data = self.table("kinds.csv", ["x", "kind"], rows)
        text = self.lineal("run", data, "--generations", 5, "--model", "model.json").stdout
        share = sum(kind == "top" for _, kind in rows) / 90
        self.assertIn(f"Always naming 'top', the commonest class, has accuracy {share:.4f}", text)
        output = self.lineal("predict", "model.json", data, "--probabilities").stdout
        header, *lines = csv.reader(output.splitlines())
        self.assertEqual(header, ["'=low", "mid", "top"])
        self.assertEqual(len(lines), 90)
        for label, cells in zip(self.predictions("model.json", data), lines, strict=True):
            shares = [*map(float, cells)]
            self.assertAlmostEqual(sum(shares), 1, delta=1e-4)
            self.assertEqual(label, header[shares.index(max(shares))])

    def test_the_report_typesets_the_formula_and_draws_it_over_the_data(self):
        rows = [[x, 3 / x + math.sin(37 * x) / 99] for (x,) in uniform_rows(60, (1, 9))]
        data = self.table("curve.csv", ["<b>x", "y"], rows)
        self.lineal("run", data, "--generations", 10, "--report", "run.html")
        page = self.browse("run.html")
        self.assertIn("<b>x", page.text_of("mi") + page.text_of("mtext"))
        self.assertTrue(page.text_of("mfrac"))
        self.assertFalse(page.text_of("b"))
        self.assertIn("Residuals, on the training rows", page.text_of("h2"))
        self.assertIn("The formula over the training rows", page.text_of("h2"))

"""lineal predict, and model files."""

import json
import random

from harness import CommandTest

COLOURS = {"red": 5, "green": 0, "dark, blue": -5}
ROWS = [[i, [*COLOURS][i % 3], 7, 2 * i + [*COLOURS.values()][i % 3]] for i in range(61)]
HEADER = ["x", "colour", "unused", "y"]


class PredictTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.table("data.csv", HEADER, ROWS)
        self.result = self.json("run", "data.csv", "--generations", 30, "--model", "model.json")

    def numbers(self, text):
        return [
            round(float(y), 2) for y in self.predictions("model.json", self.write("new.csv", text))
        ]

    def test_its_score_is_the_one_that_run_printed(self):
        found = self.json("predict", "model.json", "data.csv")
        self.assertEqual({key: found[key] for key in self.result["train"]}, self.result["train"])
        done = self.lineal("predict", "model.json", "-", stdin=self.read("data.csv"))
        self.assertEqual(done.stdout.splitlines()[0], "y")
        self.assertIn("R2 1", done.stderr)

    def test_columns_are_matched_by_name_or_else_by_position(self):
        self.assertEqual(self.numbers("extra,colour,X\nabc,red,1\ndef,green,2.5\n"), [7, 5])
        self.assertEqual(self.numbers("y;x;colour\n;1;red\nsoon;2,5;green\n"), [7, 5])
        self.assertEqual(self.numbers("1,red,7\n2.5,green,7\n"), [7, 5])
        self.assertEqual(self.numbers("1,red,7,0\n"), [7])
        self.refused(
            1, "column 'x'", "predict", "model.json", self.write("a.csv", "z,colour\n1,red\n")
        )
        self.refused(1, "by position", "predict", "model.json", self.write("b.csv", "1,red\n"))

    def test_gaps_follow_the_stored_policy_and_are_counted(self):
        found = self.numbers("x,colour\n,green\nNA,red\n3,pink\n3,\n")
        self.assertEqual((found[:2], found[2]), ([60, 65], found[3]))
        data = self.json("predict", "model.json", "new.csv")["data"]
        self.assertEqual((data["missing_cells"], data["other_categories"]), (3, 1))

    def test_a_row_of_totals_is_predicted_and_not_scored(self):
        totals = ["Sum", "", 7 * len(ROWS), sum(row[3] for row in ROWS)]
        found = self.json("predict", "model.json", self.table("a.csv", HEADER, [*ROWS, totals]))
        self.assertEqual((len(found["predictions"]), found["rows"]), (len(ROWS) + 1, len(ROWS)))

    def test_each_row_gets_one_line(self):
        self.write("one.csv", "x,y\n" + "".join(f"{i},{2 * i + 1}\n" for i in range(21)))
        self.write("text.csv", "k,y\n" + "oak wood,1.5\nred oak,2.5\n" * 10)
        self.write("seats.csv", "k,y\n" + "1,1.5\n#1,2.5\n#2,3.5\n" * 9)
        self.write("nameless.csv", "a,,y\n" + "".join(f"{i % 4},{i},{i}\n" for i in range(21)))
        self.write("years.csv", "2020,2021,y\n" + "".join(f"{i},{i % 4},{i}\n" for i in range(21)))
        for data, flags, cases in [
            (
                "data.csv",
                [],
                {
                    "x,colour\n1,red\n,\n4,red\n": [7, 60, 13],
                    "x,colour\r\n,\r\n\r\n1,red\r\n,\r\n": [60, 7, 60],
                    "x,colour\n,\n": [60],
                    "x,colour,y\n-,,-\n1,red,2\n": [7],
                    "x,colour\nm,-\n1,red\n": [7],
                    "```csv\nx,colour\n#N/A,red\n#DIV/0!,green\n```\n": [65, 60],
                },
            ),
            (
                "one.csv",
                [],
                {'x\n1\n\n2\r\n""\n#N/A\n\n': [3, 21, 5, 21, 21], "\n1\n2\n": [21, 3, 5]},
            ),
            ("text.csv", [], {"k\nred oak\noak wood\n": [2.5, 1.5], "k\nred oak\n": [2.5]}),
            ("seats.csv", [], {"k\n1\n#1\n": [1.5, 2.5]}),
            ("nameless.csv", [], {"a,\n1,7\n": [7]}),
            ("years.csv", ["--header", "on"], {"2021,2020\n3,7\n": [7], "7,3\n": [7]}),
        ]:
            self.lineal("run", data, *flags, "--generations", 30, "--model", "model.json")
            for text, expected in cases.items():
                with self.subTest(text):
                    found = self.numbers(text)
                    self.assertEqual(len(found), len(expected))
                    for value, wanted in zip(found, expected, strict=True):
                        # No row has trained what a missing colour gives.
                        self.assertAlmostEqual(value, wanted, delta=5 if wanted == 60 else 0.01)

    def test_a_search_over_128_classes_yields_its_model(self):
        draw = random.Random(1)
        centres = [[draw.gauss(0, 3) for _ in range(8)] for _ in range(128)]
        rows = [
            [*(x + draw.gauss(0, 1) for x in centres[i % 128]), f"c{i % 128}"] for i in range(1280)
        ]
        self.table("many.csv", [*"abcdefgh", "y"], rows)
        self.lineal(
            "run", "many.csv", "--generations", 0, "--population", 8, "--model", "model.json"
        )
        self.assertGreater(self.json("predict", "model.json", "many.csv")["score"], 0.9)

    def test_text_stays_text_in_a_spreadsheet(self):
        labels = ["=1+1", "@SUM(A1)", "-1"]
        self.table("classes.csv", ["x", "=HYPERLINK(0)"], [[i, labels[i // 10]] for i in range(30)])
        self.lineal("run", "classes.csv", "--generations", 20, "--model", "model.json")
        predict = ["predict", "model.json", self.write("new.csv", "x\n2\n15\n28\n")]
        self.assertEqual(self.lineal(*predict).stdout, "'=HYPERLINK(0)\n'=1+1\n'@SUM(A1)\n-1\n")
        self.assertEqual(self.json(*predict)["predictions"], labels)

    def test_predictions_that_are_not_finite_are_counted(self):
        self.use_program("r[1] = square(f1)", *["r[1] = square(r[1])"] * 3)
        data = self.write("new.csv", "x,colour\n1,red\n3e38,red\n")
        self.assertIn(
            "1 of 2 predictions are not finite", self.lineal("predict", "model.json", data).stderr
        )
        self.assertEqual(self.json("predict", "model.json", data)["not_finite"], 1)

    def test_labels_keep_their_spelling(self):
        labels = ['say "no"', "Zoë, yes", "007"]
        self.table("classes.csv", ["x", "kind, of"], [[i, labels[i // 10]] for i in range(30)])
        self.lineal("run", "classes.csv", "--generations", 20, "--model", "model.json")
        self.assertEqual(
            self.predictions("model.json", self.write("new.csv", "x\n2\n15\n28\n")), labels
        )

    def test_a_damaged_model_is_refused_with_its_cause(self):
        model = json.loads(self.read("model.json"))
        for change, cause in [
            ({"version": 4}, "needs a later Lineal"),
            ({"format": "lineal-config"}, "not a model"),
            ({"version": 2, "program": ["r[1] = f99;"]}, "f99 does not exist"),
            ({"version": 2, "program": ["r[1] = what;"]}, "instruction 1"),
            ({"features": []}, "not empty"),
            ({"features": model["features"][::-1]}, "out of order"),
            ({"columns": 1}, "feature 2"),
            ({"loss": "log"}, "does not fit"),
            ({"target": {}}, "target: "),
            ({"target": model["target"] | {"unit": "weeks", "origin": "2020-01-01"}}, "its unit"),
        ]:
            self.refused(
                1, cause, "predict", self.write("bad.json", json.dumps(model | change)), "data.csv"
            )
        self.refused(1, "not JSON", "predict", "data.csv", "model.json")

    def test_a_model_never_overwrites_the_data_and_a_bad_path_costs_no_run(self):
        endless = ["run", "data.csv", "--generations", "unlimited"]
        self.refused(2, "already uses", *endless, "--model", "data.csv")
        self.refused(2, "already uses", *endless, "--model", "new", "--checkpoint", "new")
        self.refused(1, "cannot write", *endless, "--model", "nowhere/model.json")
        done = self.lineal("run", "data.csv", "--generations", 1, "--model", "/dev/full", status=1)
        self.assertIn("No space", done.stderr)
        self.assertIn("Formula", done.stdout)

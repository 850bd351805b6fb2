"""lineal predict, and model files."""

import json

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

    def test_predictions_that_are_not_finite_are_counted(self):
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
            ({"version": 2}, "needs a later Lineal"),
            ({"format": "lineal-config"}, "not a model"),
            ({"program": ["r[1] = f99;"]}, "f99 does not exist"),
            ({"program": ["r[1] = what;"]}, "instruction 1"),
            ({"features": []}, "not empty"),
            ({"features": model["features"][::-1]}, "out of order"),
            ({"columns": 1}, "feature 2"),
            ({"loss": "log"}, "does not fit"),
            ({"target": {}}, "target: "),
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

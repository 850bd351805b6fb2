"""The default search, on tables that have hurt users of other tools."""

import json
import math
import random

from harness import CommandTest, uniform_rows


class ModelsTest(CommandTest):
    def fit(self, rows, *flags, generations=60):
        header = [*"abcdefgh"[: len(rows[0]) - 1], "y"]
        data = self.table("data.csv", header, rows)
        return self.json("run", data, "--generations", generations, "--model", "model.json", *flags)

    def test_a_polynomial_comes_back_as_it_was_written(self):
        rows = [[a, b, 2.5 * a * b + 40] for a, b in uniform_rows(200, (-300, 300), (0, 0.02))]
        self.assertRegex(self.fit(rows)["best"]["formula"], r"^y = 2.5\*(a\*b|b\*a) \+ 40\n$")

    def test_any_scale_fits_as_well_as_the_unit_one(self):
        for a_unit, b_unit in [(1, 1), (1e23, 1), (1e23, 1e23), (1, 1e-6), (1e-20, 1e10)]:
            rows = [[a * a_unit, b * b_unit] for a, b in uniform_rows(200, (1, 5), (0.2, 3))]
            result = self.fit([[a, b, a / b] for a, b in rows], "--holdout", 0.25)
            self.assertEqual(result["best"]["formula"], "y = a/b\n")
            self.assertGreater(result["test"]["score"], 0.999999)

    def test_products_that_overflow_float32_still_fit(self):
        rows = [[a, b, a * b / 1e23] for a, b in uniform_rows(200, (1e23, 9e23), (1e23, 9e23))]
        self.assertGreater(self.fit(rows, "--holdout", 0.25)["test"]["score"], 0.999999)

    def test_epoch_seconds_keep_their_digits(self):
        rows = [[1_700_000_000 + t, 0.5 * t + 3] for t in range(100)]
        self.assertGreater(self.fit(rows)["train"]["score"], 0.999999)
        self.fit([[y, t] for t, y in rows])
        for found, (t, _) in zip(self.predictions("model.json", "data.csv"), rows, strict=True):
            self.assertAlmostEqual(float(found), t, delta=0.01)

    def test_one_row_and_a_constant_target_are_met(self):
        for rows in (
            [[1, 2, 3.7]],
            [[i, i % 3, 0.1] for i in range(50)],
            [[i, 0, 0] for i in range(9)],
        ):
            train = self.fit(rows)["train"]
            self.assertEqual((train["loss"], train["score"]), (0, 1))
            self.assertEqual(
                {float(y) for y in self.predictions("model.json", "data.csv")}, {rows[0][-1]}
            )

    def test_xor_is_learned_under_any_labels(self):
        digests = set()
        for no, yes in [("0", "1"), ("-1", "1"), ("no", "yes")]:
            labels = [no, yes, yes, no]
            result = self.fit([[i // 2, i % 2, label] for i, label in enumerate(labels)])
            self.assertEqual(self.predictions("model.json", "data.csv"), labels)
            digests.add(result["digest"])
        self.assertEqual(len(digests), 1)

    def test_a_class_with_one_member_spoils_nothing(self):
        rows = [[a, b, "up" if a > b else "down"] for a, b in uniform_rows(100, (0, 1), (0, 1))]
        result = self.fit([[9, 9, "odd"], *rows])
        self.assertEqual(result["data"]["classes"], ["down", "odd", "up"])
        self.assertGreater(result["train"]["score"], 0.96)

    def test_the_balanced_error_looks_after_a_rare_class(self):
        rows = [
            [a, "rare" if a + noise > 1.6 else "usual"]
            for a, noise in uniform_rows(600, (0, 1), (0, 1))
        ]
        found = {}
        for loss in ("error", "balanced"):
            train = self.fit(rows, "--loss", loss, generations=10)["train"]
            pairs = list(
                zip(self.predictions("model.json", "data.csv"), (y for _, y in rows), strict=True)
            )
            rates = [
                sum(p != y for p, y in pairs if y == label) / sum(y == label for _, y in pairs)
                for label in ("rare", "usual")
            ]
            found[loss] = sum(rates) / 2
        self.assertAlmostEqual(train["loss"], found["balanced"])
        self.assertLess(found["balanced"], found["error"] - 0.1)

    def test_the_balanced_loss_shows_its_own_accuracy_and_gives_true_probabilities(self):
        draw = random.Random(1)
        values = [(draw.gauss(0, 1), draw.gauss(0, 1)) for _ in range(2000)]
        chances = [1 / (1 + math.exp(5 - 1.5 * a)) for a, _ in values]
        rows = [
            [*row, "rare" if draw.random() < p else "usual"]
            for row, p in zip(values, chances, strict=True)
        ]
        result = self.fit(rows, "--loss", "balanced", "--report", "run.html", generations=20)
        self.assertAlmostEqual(result["train"]["score"], 1 - result["train"]["loss"])
        self.assertEqual(
            (result["baseline"]["train"], result["front"][0]["train"]["score"]), (0.5, 0.5)
        )
        self.assertGreater(result["train"]["score"], 0.7)
        self.assertLess(result["best"]["length"], 10)  # the few rare rows pay for no more
        self.assertIn("a balanced accuracy of", self.read("run.html"))
        self.assertIn("balanced accuracy", self.lineal("predict", "model.json", "data.csv").stderr)

        def probabilities(*flags):
            found = self.json("predict", "model.json", "data.csv", "--probabilities", *flags)
            return [rare for rare, _ in found["probabilities"]]

        share = sum(row[-1] == "rare" for row in rows) / len(rows)
        self.assertAlmostEqual(probabilities("--pick", 1)[0], share, places=4)
        errors = [abs(found - p) for found, p in zip(probabilities(), chances, strict=True)]
        self.assertLess(sum(errors) / len(errors), 0.01)
        model = json.loads(self.read("model.json"))
        for shares in ([1], [0, 0], [-1, 2], ["a", 1], 1):
            self.write("bad.json", json.dumps(model | {"class_shares": shares}))
            self.refused(1, "class_shares", "predict", "bad.json", "data.csv")

    def test_the_absolute_error_shrugs_off_outliers(self):
        rows = [[i / 10, 2 * i / 10 + (50 if i % 20 == 7 else 0)] for i in range(200)]
        self.fit(rows, "--loss", "absolute", "--length", 1, generations=3)
        self.assertAlmostEqual(
            float(self.predictions("model.json", "data.csv")[100]), 20, delta=0.05
        )

    def test_the_log_loss_is_that_of_the_softmax(self):
        data = self.table("data.csv", ["a", "y"], [[1, "u"], [2, "v"], [-90, "u"], [3, "v"]])
        loss = self.json("eval", "-", data, "--loss", "log", stdin="r[1] = f1")["losses"][0]
        expected = [math.log1p(math.exp(-1)), math.log1p(math.exp(2)), 36, math.log1p(math.exp(3))]
        self.assertAlmostEqual(loss, sum(expected) / 4, places=5)

    def test_scores_say_which_rows_they_are_from(self):
        rows = [[a, b, math.sin(3 * a) + b] for a, b in uniform_rows(400, (0, 2), (0, 1))]
        result = self.fit(rows, "--holdout", 0.25, generations=10)
        counts = [result[part]["rows"] for part in ("train", "search", "validation", "test")]
        self.assertEqual((counts[0], counts[1] + counts[2], counts[3]), (300, 300, 100))
        chosen = result["front"][result["best"]["candidate"] - 1]
        self.assertEqual(chosen["validation"], result["validation"])
        smallest = self.fit(rows, "--holdout", 0.25, "--pick", 1, generations=10)
        self.assertLess(smallest["best"]["length"], result["best"]["length"])
        text = self.lineal("run", "data.csv", "--generations", 1, "--holdout", 0.25).stdout
        self.assertRegex(
            text, r"train +300 rows.*\n +validation .*unseen by the search.*\n +test +100 rows"
        )

    def test_a_large_table_is_sampled_and_a_slow_generation_is_cut_short(self):
        large = ["run", "--random", "300000x3", "--time-limit", 0.05]
        result = self.json(*large, "--population", 20)
        self.assertEqual((result["search"]["rows"], result["train"]["rows"]), (8192, 300000))
        result = self.json(*large, "--preset", "thesis", "--backend", "scalar", "--length", 1000)
        self.assertTrue(result["partial"])
        self.assertEqual(result["train"]["rows"], 300000)

    def test_the_report_shows_the_search_and_the_predictions(self):
        name = "<script>a</script>"
        rows = uniform_rows(120, (0, 1), (0, 1))
        self.table("numbers.csv", [name, "b", "y"], [[a, b, a * b + a**3] for a, b in rows])
        self.table("classes.csv", ["a", "y"], [[a, name if a > b else "no"] for a, b in rows])
        self.lineal("run", "numbers.csv", "--generations", 5, "--report", "run.html")
        page = self.browse("run.html")
        self.assertLess({"Convergence", "Front of size against loss"}, {*page.text_of("h2")})
        self.assertGreater(len(page.text_of("circle")), 120)
        self.assertIn(name, page.text_of("pre")[0])
        self.lineal(
            "run", "classes.csv", "--generations", 5, "--holdout", 0.5, "--report", "run.html"
        )
        page = self.browse("run.html")
        self.assertIn("Confusion matrix, on the test rows", page.text_of("h2"))
        self.assertEqual(page.text_of("th").count(name), 2)
        cells = page.text_of("td")
        counts = [cells[at : at + 4] for at in range(len(cells))]
        self.assertIn(60, [sum(map(int, four)) for four in counts if all(map(str.isdigit, four))])

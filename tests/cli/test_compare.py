"""lineal compare, on several results, on benchmarks and on commands."""

import csv
import json
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from harness import CommandTest

STANDARD = Path(__file__).parents[1] / "fixtures" / "standard-1.json"
SMALL = ["--random", "32x3", "--population", 20, "--generations", 4, "--repeats", 3]


class CompareTest(CommandTest):
    def other_machine(self, name):
        """Twice as fast, with four threads in place of two."""
        suite = json.loads(STANDARD.read_text())
        suite["score"] *= 2
        suite["machine"] |= {"governor": "performance", "date": "2030-01-01T00:00:00Z"}
        for figure in suite["figures"]:
            for points in figure["series"].values():
                points[1]["x"] = 4
        suite["figures"][-1]["series"]["score"][0]["value"] *= 2
        return self.write(name, json.dumps(suite))

    def test_benchmarks_are_set_side_by_side(self):
        other = self.other_machine("=a<b>,c.json")
        found = self.json("compare", STANDARD, other, "--csv", "both.csv", "--report", "both.html")
        self.assertEqual(found["score_ratio"], 2)
        self.assertEqual([each["what"] for each in found["differences"]], ["machine"])
        rows = [*csv.DictReader(self.read("both.csv").splitlines())]
        scores = [row for row in rows if row["series"] == "score"]
        self.assertEqual([row["x"] for row in scores], ["1", "2", "1", "4"])
        self.assertEqual(scores[2]["result"], "'=a<b>,c.json")
        self.assertAlmostEqual(float(scores[2]["value"]) / float(scores[0]["value"]), 2)

        page = self.browse("both.html")
        summary = page.text_of("pre")[0]
        self.assertIn('machine governor null -> "performance"', summary)
        self.assertNotIn("machine date", summary)
        links = [attributes["href"] for tag, attributes, _ in page.elements if tag == "a"]
        self.assertEqual(len(links), len(page.text_of("svg")))
        chart = ElementTree.fromstring(unquote(links[-1].split(",", 1)[1]))
        self.assertEqual(len(chart.findall("{*}polyline")), 2)
        self.assertIn("=a<b>,c.json", [text.text for text in chart.findall("{*}text")])

    def test_any_number_of_runs_are_each_set_against_the_first(self):
        for seed in (1, 2):
            self.write(f"{seed}.json", json.dumps(self.json("run", *SMALL, "--seed", seed)))
        files = ["1.json"] * 11 + ["2.json"]
        found = self.json("compare", *files, "--report", "all.html")
        self.assertEqual(
            [len(each["differences"]) for each in found["comparisons"]], [0] * 10 + [2]
        )
        self.assertEqual(found["differences"], found["comparisons"][-1]["differences"])
        self.assertEqual(self.read("all.html").count("<polyline"), 9 + 4)
        self.assertEqual(self.json("compare", "1.json")["comparisons"], [])
        self.refused(
            1,
            "1.json: it holds a run, and the first file the standard",
            "compare",
            STANDARD,
            "1.json",
        )

    def test_another_version_of_a_suite_is_refused(self):
        later = self.write(
            "later.json", json.dumps(json.loads(STANDARD.read_text()) | {"suite_version": 2})
        )
        self.refused(1, "version 2, and the first file", "compare", STANDARD, later)

    def test_commands_take_turns(self):
        commands = [f"echo {name} >> turns; echo noise" for name in "ab"]
        found = self.json("compare", "--commands", *commands, "--repeats", 7)
        turns = self.read("turns").split()
        self.assertEqual([{*turns[i : i + 2]} for i in range(0, len(turns), 2)], [{"a", "b"}] * 8)
        first, second = (
            [point["value"] for point in result["figures"][1]["series"]["seconds"]]
            for result in found["results"]
        )
        ratios = sorted(after / before for before, after in zip(first, second, strict=True))
        self.assertAlmostEqual(found["ratios"]["total"]["ratio"], ratios[3])
        few = self.json("compare", "--commands", "true", "true", "--repeats", 2)
        self.assertIn("cannot tell", few["verdict"])

    def test_a_command_that_fails_is_named(self):
        self.refused(1, "status 3: exit 3", "compare", "--commands", "true", "exit 3")
        self.refused(2, "need --commands", "compare", STANDARD, "--repeats", 3)

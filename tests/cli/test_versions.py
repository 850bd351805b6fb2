"""Files of earlier releases, which read their tables differently.

The fixtures are never regenerated. Release 0.1.0 wrote those of version 1 with dates, and 0.2.0 the
other checkpoints here, and 0.3.0 the model of version 3.
"""

import json
import re
from pathlib import Path

from harness import CommandTest

FIXTURES = Path(__file__).parents[1] / "fixtures"
TABLE = FIXTURES / "table-dates.csv"
EXPECTED = json.loads((FIXTURES / "expected-dates.json").read_text())


class VersionTest(CommandTest):
    def test_the_changelog_starts_with_this_release(self):
        changelog = (FIXTURES.parents[1] / "CHANGELOG.md").read_text(encoding="utf-8")
        newest = re.search(r"(?m)^## (.*)", changelog)[1]
        self.assertEqual(self.lineal("--version").stdout, f"lineal {newest}\n")

    def test_each_model_keeps_its_encodings(self):
        for name, version in (("model-1-dates.json", 1), ("model-2.json", 2)):
            model = FIXTURES / name
            self.assertEqual(json.loads(model.read_text(encoding="utf-8"))["version"], version)
            found = self.json("predict", model, TABLE)["predictions"]
            for own, old in zip(found, EXPECTED[name], strict=True):
                self.assertAlmostEqual(own, old, delta=2e-6 * abs(old))
            newest = self.write("new.json", self.lineal("export", model, "--to", "json").stdout)
            self.assertEqual(json.loads(self.read("new.json"))["version"], 3)
            self.assertEqual(self.json("predict", newest, TABLE)["predictions"], found)

    def test_a_model_of_version_3_opens_and_is_written_again_as_it_was(self):
        model = FIXTURES / "model-3.json"
        written = json.loads(self.lineal("export", model, "--to", "json").stdout)
        stored = json.loads(model.read_text(encoding="utf-8"))
        self.assertEqual(written | {"release": ""}, stored | {"release": ""})
        new = self.write("new.csv", "x\n0\n")
        self.assertEqual(self.json("predict", model, new)["predictions"], [6])

    def test_an_old_checkpoint_reads_its_table_as_it_did_and_hands_that_on(self):
        resume = ["run", TABLE, "--resume", FIXTURES / "checkpoint-1-dates", "--generations", 5]
        self.lineal(*resume, "--checkpoint", "next")
        found = self.json("run", "--resume", "next", "--generations", 8, "--model", "model.json")
        self.assertEqual(found["digest"], self.json(*resume[:-1], 8)["digest"])
        self.assertEqual(found["data"]["features"], EXPECTED["features"])
        self.assertTrue(json.loads(self.read("model.json"))["verbatim"])

    def resumed(self, name):
        table, checkpoint = FIXTURES / f"table-{name}.csv", FIXTURES / f"checkpoint-1-{name}"
        return ["run", table, "--resume", checkpoint, "--generations", 8]

    def test_an_old_checkpoint_keeps_its_row_numbers_and_amounts(self):
        found = self.json(*self.resumed("numbered"))
        self.assertEqual(found["data"]["features"], ["Id", "x"])
        self.assertEqual(found["digest"], "2b76fc44b94bcbf7c37e7be11b15e34b")

    def test_an_old_checkpoint_asks_for_a_decimal_mark_that_is_now_in_doubt(self):
        self.refused(1, "pass --decimal point for decimals", *self.resumed("grouped"))
        found = self.json(*self.resumed("grouped"), "--decimal", "point")
        self.assertEqual(found["digest"], "4a749420fcf8398e3dbcde6add08c208")

    def test_an_old_checkpoint_whose_rows_now_differ_is_refused_with_the_cause(self):
        self.refused(1, "told rows of totals", *self.resumed("total"))

    def test_a_new_run_reads_the_same_table_by_today_s_rules(self):
        found = self.json("run", TABLE, "--generations", 0, "--model", "model.json")
        self.assertEqual(
            found["data"]["features"], ["load", "day", "batch", "wood=oak", "wood=ébène"]
        )
        self.assertEqual(json.loads(self.read("model.json"))["version"], 3)

"""Files whose table is read differently under each version of the rules.

The fixtures are never regenerated. Release 0.1.0 wrote those of version 1.
"""

import json
from pathlib import Path

from harness import CommandTest

FIXTURES = Path(__file__).parents[1] / "fixtures"
TABLE = FIXTURES / "table-dates.csv"
EXPECTED = json.loads((FIXTURES / "expected-dates.json").read_text())


class VersionTest(CommandTest):
    def test_each_model_keeps_its_encodings(self):
        for name, version in (("model-1-dates.json", 1), ("model-2.json", 2)):
            model = FIXTURES / name
            self.assertEqual(self.json("predict", model, TABLE)["predictions"], EXPECTED[name])
            stored = json.loads(model.read_text(encoding="utf-8"))
            written = json.loads(self.lineal("export", model, "--to", "json").stdout)
            self.assertEqual(stored["version"], version)
            self.assertEqual(written | {"release": ""}, stored | {"release": ""})

    def test_an_old_checkpoint_reads_its_table_as_it_did_and_hands_that_on(self):
        resume = ["run", TABLE, "--resume", FIXTURES / "checkpoint-1-dates", "--generations", 5]
        self.lineal(*resume, "--checkpoint", "next")
        found = self.json("run", "--resume", "next", "--generations", 8, "--model", "model.json")
        self.assertEqual(found["digest"], EXPECTED["digest"])
        self.assertEqual(found["data"]["features"], EXPECTED["features"])
        self.assertEqual(json.loads(self.read("model.json"))["version"], 1)

    def test_a_new_run_reads_the_same_table_by_today_s_rules(self):
        found = self.json("run", TABLE, "--generations", 0, "--model", "model.json")
        self.assertEqual(
            found["data"]["features"], ["load", "day", "batch", "wood=oak", "wood=ébène"]
        )
        self.assertEqual(json.loads(self.read("model.json"))["version"], 2)

"""The stated limits, and files that earlier releases wrote."""

import json
from pathlib import Path

from harness import CommandTest

FIXTURES = Path(__file__).parent.parent / "fixtures"


class LimitTest(CommandTest):
    def test_past_a_limit_the_refusal_names_it(self):
        for flags, cause in [
            (["--registers", 257], "to 256"),
            (["--length", 100001], "to 100000"),
            (["--population", 10**8 + 1], "to 100000000"),
            (["--threads", 1025], "to 1024"),
            (["--islands", 4096, "--population", 10**6], "limit of 100000000 programs"),
        ]:
            self.refused(2, cause, "run", *flags)
        for flags, cause in [
            (["--random", "2000000001x1"], "limits are 2000000000 rows"),
            (["--random", "2000000000x99999"], "GiB, and there are"),
            (["--population", 10**8, "--length", 100000], "GiB, and there are"),
            (
                [self.write("wide.csv", "1," * 100001)],
                "wide.csv:1: there are more than the limit of 100000",
            ),
            (
                [self.write("long.csv", "a,b\n1," + "x" * 2000001)],
                "long.csv:2: the row is longer than the limit",
            ),
        ]:
            self.refused(1, cause, "run", *flags)

    def test_a_table_of_the_most_columns_is_read(self):
        rows = [
            [f"c{i}" for i in range(100000)],
            *([(i * row) % 7 for i in range(100000)] for row in (1, 2, 3)),
        ]
        self.table("wide.csv", rows[0], rows[1:])
        found = self.json("eval", "-", "wide.csv", stdin="r[1] = f99999 + 0")
        self.assertEqual(len(found["data"]["features"]), 99999)
        self.assertAlmostEqual(
            found["losses"][0], sum((row[-2] - row[-1]) ** 2 for row in rows[1:]) / 3
        )


def programs_in(checkpoint):
    """The code of the population and of the fronts, which lies between header and checksum."""
    header, _, rest = checkpoint.read_bytes()[:-16].partition(b"\n")
    each = int(json.loads(header)["settings"]["population"]) + 81  # 80 bands, and a payoff
    payoffs = json.loads(header)["version"] > 1
    programs = []
    while rest:
        is_payoff = payoffs and (len(programs) + 1) % each == 0
        end = 24 + (24 if is_payoff else 12 * int.from_bytes(rest[:4], "little"))
        programs.append(rest[24:end])
        rest = rest[end:]
    return [code for i, code in enumerate(programs) if not payoffs or (i + 1) % each]


class FormatTest(CommandTest):
    """These files are never regenerated. test_tune.py opens the config."""

    expected = json.loads((FIXTURES / "expected-1.json").read_text())

    def test_a_model_of_version_1_opens(self):
        found = self.json("predict", FIXTURES / "model-1.json", FIXTURES / "table-1.csv")
        for own, old in zip(found["predictions"], self.expected["predictions"], strict=True):
            self.assertAlmostEqual(own, old, delta=2e-6 * max(abs(old), 1))

    def test_a_checkpoint_of_version_1_opens_and_goes_on(self):
        resume = ["run", FIXTURES / "table-1.csv", "--resume", FIXTURES / "checkpoint-1"]
        found = self.json(*resume, "--checkpoint", "again")
        self.assertEqual(programs_in(self.folder / "again"), programs_in(resume[-1]))
        self.assertEqual(found["generations"], 6)
        self.assertEqual(self.json(*resume, "--generations", 9)["generations"], 9)

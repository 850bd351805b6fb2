"""A setting that cannot apply draws a warning, and no other does."""

import json

from harness import SMALL, CommandTest

PLAIN = "plain LGP"


class NoticeTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.table("small.csv", ["x", "y"], [[i, i**1.5] for i in range(20)])
        self.table("classes.csv", ["x", "y"], [[i, "ab"[i // 30]] for i in range(60)])
        self.write("p.txt", "r[1] = f1")

    def notices(self, line):
        """Those of the JSON, which must be the same as those on standard error."""
        command, *rest = line.split()
        short = SMALL[2:] if command in ("run", "profile", "tune") else []
        done = self.lineal(command, *short, *rest, "--json", "--quiet")
        found = [text for text in json.loads(done.stdout)["warnings"] if text.startswith("--")]
        self.assertEqual(done.stderr, "".join(f"lineal: warning: {text}\n" for text in found))
        return found

    def test_each_is_named_with_its_reason(self):
        for command, flag, reason in [
            ("run small.csv", "--validation 0.2", "too few rows"),
            ("run small.csv --readout off", "--validation 0.3", PLAIN),
            ("run small.csv --preset thesis", "--parsimony 2", PLAIN),
            ("run small.csv --registers 1", "--sample 10", PLAIN),
            ("run small.csv --readout off", "--refinement 0.5", PLAIN),
            ("run classes.csv", "--refinement 0.5", "only for regression"),
            ("run small.csv", "--skip-introns off", "one by one"),
            ("run small.csv", "--speculate on", "one by one"),
            ("run small.csv", "--cache 3", "using --cache auto"),
            ("run small.csv", "--migration 5", "one island"),
            ("run small.csv", "--migrants 2", "one island"),
            ("run small.csv --islands 2 --migrants 0", "--migration 2", "no migrants"),
            ("run small.csv --islands 2", "--migrants 61", "using --migrants 60"),
            ("run small.csv --backend scalar", "--isa baseline", "scalar back end"),
            ("run small.csv --readout off", "--speculate on", "no 'if'"),
            ("run small.csv --threads 1", "--placement compact", "one worker"),
            ("run --random 50x2", "--delimiter tab", "generated"),
            ("eval p.txt small.csv", "--tile 100", "using --tile 128"),
            ("eval p.txt small.csv --backend scalar", "--tile 64", "scalar back end"),
            ("eval p.txt small.csv --backend scalar", "--speculate on", "scalar back end"),
            ("eval p.txt small.csv --skip-introns off", "--speculate on", "--skip-introns on"),
            ("eval p.txt small.csv --cache 2", "--speculate on", "stored traces"),
            ("eval p.txt small.csv --cache off --memo off", "--cache-memory 1M", "are off"),
            ("trace p.txt small.csv --cache 2", "--threads 2", "one row"),
            ("topology --threads 2", "--cache 2", "where workers run"),
            ("profile small.csv --time-limit 0.05", "--migration 5", "one island"),
            ("tune small.csv --time-limit 0.05", "--migration 5", "one island"),
        ]:
            (notice,) = self.notices(f"{command} {flag}")
            self.assertRegex(notice, f"^{flag} .*{reason}")

    def test_settings_that_apply_or_ask_for_what_happens_anyway_draw_none(self):
        self.write("c.json", '{"format": "lineal-config", "version": 1, "settings": {"tile": 64}}')
        for line in [
            "run classes.csv --validation 0.3 --parsimony 2 --sample 30 --delimiter comma",
            "run small.csv --validation 0 --tile auto --islands 2 --migration 2 --migrants 1",
            "run small.csv --readout off --validation 0 --tile 256 --ops add,if --speculate on",
            "run small.csv --time-limit 9 --crossover 0.8 --length 5:9 --cache 0 --threads 2",
            "run small.csv --config c.json --checkpoint r.ck",
            "run --resume r.ck",
        ]:
            self.assertEqual(self.notices(line), [], line)

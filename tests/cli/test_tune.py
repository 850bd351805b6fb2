"""lineal tune, configs, --repeats and lineal compare."""

import json
import os
import random
from pathlib import Path

from harness import SMALL, CommandTest

CONFIG_1 = Path(__file__).parent.parent / "fixtures" / "config-1.json"


class TuneTest(CommandTest):
    def test_the_saved_config_is_the_answer_and_changes_no_result(self):
        files = ["--save", "fast.json", "--report", "tuning.html"]
        result = self.json(
            "tune", *SMALL, "--time-limit", 3, "--memo", "off", "--readout", "off", *files
        )
        self.assertEqual(json.loads(self.read("fast.json"))["settings"], result["settings"])
        self.assertEqual(result["settings"]["memo"], "off")
        self.assertEqual(result["better"], "no better than the defaults" not in result["verdict"])
        cells = {(cell["threads"], cell["cache"]) for cell in result["heat_map"]}
        self.assertLessEqual({(1, "off"), (1, "auto"), (1, "4")}, cells)
        self.assertIn("tile 128", [trial["change"] for trial in result["other_trials"]])
        self.assertEqual(len(result["profile"]["curves"]["copy"]), 10)
        self.assertIn("cache auto", self.browse("tuning.html").text_of("th"))

        done = self.lineal("run", *SMALL, "--config", "fast.json", "--json")
        self.assertEqual(done.stderr, "")
        self.assertEqual(json.loads(done.stdout)["digest"], self.json("run", *SMALL)["digest"])

    def test_the_usual_time_follows_the_run_and_only_a_confirmed_trial_wins(self):
        flags = ["--formulas", 0, "--report", "tuning.html"]
        result = self.json("tune", *SMALL, *flags, **self.cpu_clock())
        self.assertAlmostEqual(result["time_limit"], min(max(20 * result["run_seconds"], 0.2), 30))
        own, *others = result["heat_map"] + result["other_trials"]
        self.assertEqual(
            (own["cache"], own["speed"], own["default"], own["won"]), ("auto", 1, True, False)
        )
        self.assertFalse(any(trial["default"] for trial in others))
        self.assertEqual(any(trial["won"] for trial in others), result["better"])
        self.assertIn("1.00 (defaults)", self.read("tuning.html"))
        self.assertEqual(result["warnings"], result["profile"]["warnings"])
        self.assertNotIn(
            "--time-limit", " ".join([*result["warnings"], result["profile"]["verdict"]])
        )

    def test_given_settings_are_kept_and_too_little_time_is_said(self):
        result = self.json("tune", *SMALL, "--threads", 1, "--cache", 3, "--time-limit", 1e-6)
        self.assertEqual([(c["threads"], c["cache"]) for c in result["heat_map"]], [(1, "3")])
        self.assertIn("too short", result["verdict"])


class ConfigTest(CommandTest):
    def test_version_1_from_another_machine_opens_warns_and_gives_way_to_flags(self):
        done = self.lineal(
            "run", *SMALL, "--readout", "off", "--tile", 64, "--config", CONFIG_1, "--json"
        )
        settings = json.loads(done.stdout)["settings"]
        self.assertIn("another machine", done.stderr)
        self.assertIn("using --threads auto", done.stderr)
        self.assertLessEqual(settings["threads"], len(os.sched_getaffinity(0)))
        expected = {"tile": 64, "cache": 3, "cache_memory": "32M", "placement": "compact"}
        self.assertEqual({name: settings[name] for name in expected}, expected)

    def test_one_edited_on_windows_opens(self):
        text = '\ufeff{"format": "lineal-config", "version": 1,\r\n'
        text += '"settings": {"skip-introns": "off"}}'
        result = self.json("run", *SMALL, "--config", self.write("c", text))
        self.assertEqual(result["settings"]["skip_introns"], "off")

    def test_a_bad_one_names_the_cause(self):
        head = '{"format": "lineal-config", "version": %d, "settings": %s}'
        for text, cause in [
            (head % (1, '{"seed": 2}'), "c: 'seed' is not a speed setting"),
            (head % (1, '{"tile": "big"}'), "c: --tile: cannot use 'big'"),
            (head % (1, '{"memo": true}'), "off|on"),
            (head % (2, "{}"), "needs a later Lineal"),
            ("{}", "not a config"),
            ("{\n,", "c:2: not JSON"),
        ]:
            self.refused(1, cause, "run", "--config", self.write("c", text))


class CompareTest(CommandTest):
    def timed(self, run, copy_seconds, seed, clock=1, crowding=1):
        """The run with made-up times: 1% of jitter, and a third of all slices disturbed."""
        noise = random.Random(seed)

        def one_slice():
            factor = crowding * (1 + noise.random() / 100) * (1.8 if noise.random() < 1 / 3 else 1)
            phases = (0.8 + copy_seconds, 0.8, copy_seconds, 0, 0, 0)
            return [seconds * factor * clock for seconds in phases] + [clock, clock * crowding]

        slices = [[one_slice() for _ in range(32)] for _ in range(25)]
        return self.write(f"run-{seed}", json.dumps(run | {"slices": slices}))

    def test_repeats_keep_their_samples(self):
        result = self.json("run", *SMALL, "--repeats", 3)
        self.assertEqual(result["seconds"], sorted(result["samples"])[1])
        self.assertEqual([len(slices) for slices in result["slices"]], [5, 5, 5])
        self.assertAlmostEqual(sum(part[0] for part in result["slices"][2]), result["samples"][2])
        self.assertEqual(result["digest"], self.json("run", *SMALL)["digest"])
        self.refused(2, "--generations", "run", *SMALL, "--repeats", 2, "--time-limit", 1)

    def test_five_percent_is_found_through_noise_and_nothing_is_not(self):
        run = self.json("run", *SMALL)
        before = self.timed(run, 0.2, 1)
        slower = self.json("compare", before, self.timed(run, 0.25, 2))
        self.assertEqual(slower["change"], "slower")
        self.assertIn("mostly in copy", slower["verdict"])
        self.assertAlmostEqual(slower["ratios"]["total"]["ratio"], 1.05, delta=0.01)
        self.assertEqual(slower["parts"], {})  # these slices are as the first release wrote them
        same = self.json("compare", before, self.timed(run, 0.2, 3, clock=1.04))
        self.assertEqual((same["change"], same["differences"]), (None, []))
        crowded = self.json("compare", before, self.timed(run, 0.2, 4, crowding=1.4))
        self.assertIsNone(crowded["change"])
        self.assertIn("busier throughout the second", crowded["verdict"])

    def test_the_part_that_moved_is_named(self):
        run = self.json("run", *SMALL)
        names = list(run["parts"])

        def timed(readout):
            parts = [{"readout": readout, "execute": 0.25}.get(name, 0) for name in names]
            values = [readout + 0.5, readout + 0.25, 0.25, 0, 0, 0, 1, 1, *parts]
            return self.write(f"run-{readout}", json.dumps(run | {"slices": [[values]] * 3}))

        result = self.json("compare", timed(1), timed(0.5))
        self.assertIn("mostly in interpret, and there in readout", result["verdict"])
        self.assertAlmostEqual(result["parts"]["readout"]["ratio"], 0.5)
        self.assertAlmostEqual(result["parts"]["execute"]["ratio"], 1)
        text = self.lineal("compare", timed(1), timed(0.5)).stdout
        self.assertRegex(text, r"\ninterpret .*\n  execute .*\n  readout .* 0\.500 .*\ncopy ")

    def test_other_work_settings_and_machines_are_flagged(self):
        before = self.write("a", self.lineal("run", *SMALL, "--json").stdout)
        other = self.json("run", *SMALL, "--seed", 2)
        other["machine"]["cpus"] += 1
        after = self.write("b", json.dumps(other))
        result = self.json("compare", before, after)
        self.assertEqual([d["what"] for d in result["differences"]], ["digest", "seed", "machine"])
        self.assertIn("--repeats", result["verdict"])
        self.assertIn("different work", self.lineal("compare", before, after).stdout)
        self.refused(1, "c: it is not the output", "compare", before, self.write("c", "{}"))

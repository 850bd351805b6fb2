"""lineal profile: the shape of its results. bench/profiler.c measures their accuracy."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import LINEAL, CommandTest

PHASES = ["interpret", "copy", "select"]
WORKLOAD = ["--random", "128x3", "--population", "40", "--length", "10", "--generations", "6"]
PARTS = dict.fromkeys(["compile", "execute", "readout", "loss", "refine", "breed"], "interpret")
PARTS |= {"formulas": "interpret", "vary": "copy", "admit": "copy"}
BRIEF = ["profile", *WORKLOAD, "--time-limit", "1.5"]


def catches(process, number):
    mask = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process}/status").read_text("utf-8"))[1]
    return int(mask, 16) >> (number - 1) & 1


def cpu_seconds(process):
    fields = Path(f"/proc/{process}/stat").read_text("utf-8").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class ProfileTest(CommandTest):
    def test_advice_that_changes_the_result_shows_its_cost_and_comes_last(self):
        workload = ["--random", "512x3", "--population", 20, "--generations", 10, "--threads", 1]
        workload += ["--preset", "thesis", "--skip-introns", "off", "--backend", "scalar"]
        flags = ["--time-limit", 3, "--report", "report.html"]
        advice = self.json("profile", *workload, *flags, **self.cpu_clock())["advice"]
        changes = [each["changes_result"] for each in advice]
        self.assertEqual((changes[0], changes[-1], changes), (False, True, sorted(changes)))
        self.assertIsNone(advice[0]["held_out"])
        cost = advice[-1]["held_out"]
        for name, more in [("before", []), ("after", advice[-1]["flags"].split())]:
            run = ["run", *workload, *more, "--holdout", 0.2, "--seed"]
            scores = [self.json(*run, seed + 1)["test"]["score"] for seed in range(cost["seeds"])]
            self.assertAlmostEqual(cost[name], sum(scores) / len(scores))
        shown = f"R2 {cost['before']:.3f} to {cost['after']:.3f} ({cost['change']:+.3f}"
        self.assertIn(shown, self.read("report.html"))

    def test_curves_have_ten_points_and_the_digest_is_the_runs(self):
        result = self.json(*BRIEF, "--threads", 1, "--cache", 2, **self.cpu_clock())
        self.assertEqual(result["generations"], 6)
        self.assertEqual(result["digest"], self.json("run", *WORKLOAD)["digest"])
        self.assertEqual(list(result["curves"]), PHASES)
        self.assertIn(result["limiting_phase"], [*PHASES, None])
        self.assertAlmostEqual(sum(result["cpu_share"].values()), 1)
        parts = result["parts"]
        self.assertEqual({name: part["phase"] for name, part in parts.items()}, PARTS)
        for phase in PHASES:
            within = sum(part["cpu_share"] for part in parts.values() if part["phase"] == phase)
            self.assertLessEqual(within, result["cpu_share"][phase] + 1e-9)
        self.assertIn(result["limiting_part"], [*PARTS, None])
        for curve in [*result["curves"].values(), *(part["curve"] for part in parts.values())]:
            self.assertEqual([point["speedup"] for point in curve], [i / 10 for i in range(10)])
            for point in curve:
                self.assertEqual(len(point["samples"]["baseline"]), point["pairs"])
                if point["pairs"] >= 3:
                    self.assertTrue(point["low"] <= point["saved"] <= point["high"])

    def test_a_run_times_the_parts_that_it_has(self):
        for search, present, absent in [
            ([], {"compile", "execute", "readout", "breed", "vary", "admit"}, {"loss"}),
            (["--readout", "off"], {"compile", "execute", "loss", "vary", "admit"}, {"readout"}),
        ]:
            flags = [*search, *WORKLOAD, "--backend", "vector", "--generations", 30]
            result = self.json("run", *flags)
            timed = {name for name, part in result["parts"].items() if part["seconds"] > 0}
            self.assertEqual((present - timed, absent & timed), (set(), set()))
            for phase in PHASES:
                within = [part for part in result["parts"].values() if part["phase"] == phase]
                self.assertLessEqual(
                    sum(part["seconds"] for part in within), result["phases"][phase] + 1e-9
                )
            text = self.lineal("run", *flags, "--verbose").stdout
            for screened in (result["readout"]["screened"] > 0, "terms screened" in text):
                self.assertEqual(screened, "readout" in present)
            self.assertEqual(set(re.findall(r"(?m)^    (\w+) .*%$", text)), timed)

    def test_a_time_limit_alone_measures_as_far_as_it_gets(self):
        result = self.json("profile", *WORKLOAD[:-2], "--time-limit", 0.5)
        again = self.json("run", *WORKLOAD, "--generations", result["generations"])
        self.assertEqual(result["digest"], again["digest"])

    def test_too_little_time_says_how_much_it_needs(self):
        result = self.json("profile", *WORKLOAD, "--readout", "off", "--time-limit", 0.00001)
        self.assertEqual((result["limiting_phase"], result["advice"]), (None, []))
        self.assertIn("cannot tell", result["verdict"])
        self.assertRegex(" ".join(result["warnings"]), r"Too short.*needs about \d+ s")
        self.assertLess(result["curves"]["copy"][5]["pairs"], 3)
        self.assertIn(f"about {result['seconds_needed']:.0f} s", " ".join(result["warnings"]))

    def test_each_thread_count_is_profiled_and_too_many_warn(self):
        crowd = len(os.sched_getaffinity(0)) + 1
        result = self.json(*BRIEF, "--threads", f"1,{crowd}", **self.cpu_clock())
        self.assertEqual([part["threads"] for part in result["by_threads"]], [1, crowd])
        warned = ["Oversubscribed" in str(part["warnings"]) for part in result["by_threads"]]
        self.assertEqual(warned, [False, True])
        self.assertEqual(
            len(result["warnings"]), sum(len(part["warnings"]) for part in result["by_threads"])
        )
        self.assertIn(f"on {crowd} threads: Oversubscribed", " ".join(result["warnings"]))
        self.refused(2, "--threads: cannot use ''", "profile", "--threads", "1,,2")

    def test_competing_processes_are_warned_of(self):
        self.compete()
        result = self.json("profile", *WORKLOAD[:2], "--time-limit", 3)
        self.assertRegex(" ".join(result["warnings"]), "Other processes compete|A quota")

    def test_verify_runs_slower_variants_with_the_same_results(self):
        result = self.json(
            *BRIEF, "--verify", "--threads", 1, "--time-limit", 10, **self.cpu_clock()
        )
        self.assertEqual(list(result["verify"]), PHASES)
        self.assertGreater(result["verify"]["select"]["speedup"], 0.2)
        self.assertGreater(result["verify"]["copy"]["measured"]["pairs"], 2)
        for check in result["verify"].values():
            self.assertLess(abs(check["naive"]), abs(check["speedup"]))
        steps = {name: check["threads"] for name, check in result["verify_steps"].items()}
        alone = len(self.json("topology")["workers"]) == 1
        self.assertEqual(steps, {} if alone else {"serial": 2, "overlap": 2})

    def test_an_interrupt_gives_what_there_is(self):
        report = self.folder / "report.html"
        command = [LINEAL, "profile", *WORKLOAD[:-2], "--time-limit", "150", "--report", report]
        command += ["--threads", "1"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as profile:
            while profile.poll() is None and not catches(profile.pid, signal.SIGINT):
                time.sleep(0.01)
            enough = cpu_seconds(profile.pid) + 0.5
            while profile.poll() is None and cpu_seconds(profile.pid) < enough:
                time.sleep(0.01)
            profile.send_signal(signal.SIGINT)
            self.assertIn(b"If this phase", profile.stdout.read())
        self.assertEqual(profile.returncode, 130)
        self.assertIn("</html>", report.read_text(encoding="utf-8"))

    def test_the_coz_file_has_what_its_viewer_needs(self):
        result = self.json(
            *BRIEF, "--threads", 1, "--time-limit", 5, "--coz", "profile.coz", **self.cpu_clock()
        )
        records = re.findall(
            r"^experiment\tselected=(\w+):\d\tspeedup=(0\.\d0)\tduration=(\d+)\tselected-samples=\d+\n"
            r"throughput-point\tname=progress\tdelta=(\d+)$",
            self.read("profile.coz"),
            re.MULTILINE,
        )
        periods = {(phase, speedup): int(ns) / int(delta) for phase, speedup, ns, delta in records}
        names = {name for name, _ in periods}
        self.assertLessEqual({*PHASES, "execute", "readout"}, names)
        self.assertEqual(len(periods), 10 * len(names))
        saved = 1 - periods["copy", "0.50"] / periods["copy", "0.00"]
        self.assertAlmostEqual(saved, result["curves"]["copy"][5]["saved"], places=3)

    def test_the_report_loads_in_a_browser_and_keeps_text_as_text(self):
        hostile = "<script>document.title='x'</script>&amp;"
        data = self.write("<b>.csv", f"x,{hostile}\n" + "".join(f"{i},{i}.5\n" for i in range(99)))
        self.lineal(
            "profile",
            data,
            *BRIEF[3:],
            "--threads",
            1,
            "--events",
            "<i>",
            "--report",
            "report.html",
            **self.cpu_clock(),
        )
        page = self.browse("report.html")
        self.assertEqual(page.text_of("title")[0], "Lineal causal profile: <b>.csv, 99 \u00d7 1")
        self.assertIn(hostile, " ".join(page.text_of("p")))
        self.assertIn("Unavailable: <i> (", " ".join(page.text_of("p")))
        self.assertIn("'<b>.csv'", page.text_of("pre")[0])
        self.assertGreaterEqual(len(page.text_of("polygon")), len(PHASES))
        self.assertGreater(len(page.text_of("rect")), 3)

    def test_unavailable_counters_take_one_line_and_the_others_have_units(self):
        fake = self.cpu_clock("fake_counters") | {"FAKE_COUNTERS": "multiplexed"}
        text = self.lineal(*BRIEF, "--threads", 1, **fake).stdout
        self.assertRegex(text, r"(?m)^  cycles .* cycles")
        text = self.lineal(*BRIEF, "--threads", 1, **fake | {"FAKE_COUNTERS": "denied"}).stdout
        (line,) = [line for line in text.splitlines() if "paranoid" in line]
        self.assertRegex(line, "^Unavailable: cycles, instructions, .*task-clock")

    def test_counters_are_scaled_or_unavailable_and_never_falsely_zero(self):
        def events(mode):
            fake = self.cpu_clock("fake_counters") | {"FAKE_COUNTERS": mode}
            counters = self.json(*BRIEF, "--threads", 1, **fake)["counters"]
            return counters["generations"], {event["name"]: event for event in counters["events"]}

        for event in events("denied")[1].values():
            self.assertIn("perf_event_paranoid", event["unavailable"])
            self.assertIsNone(event["phases"])
        generations, found = events("multiplexed")
        # The fake gives 200 a reading, and copy is read twice: before and after its slots.
        self.assertEqual(found["cycles"]["phases"]["copy"], 400 * generations)
        self.assertEqual(found["cycles"]["workers"], [found["cycles"]["phases"]])
        self.assertEqual(found["instructions"]["unavailable"], "it did not count")

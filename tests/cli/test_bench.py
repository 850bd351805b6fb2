"""lineal bench: what does not depend on timing."""

import json
import math
import os
import signal
import subprocess
import time
from pathlib import Path

from harness import LINEAL, CommandTest, Page


def values(figure, name):
    return {point["x"]: point["value"] for point in figure["series"][name]}


def catches(process, number):
    mask = Path(f"/proc/{process}/status").read_text().split("SigCgt:")[1].split()[0]
    return int(mask, 16) >> (number - 1) & 1


class BenchTest(CommandTest):
    def test_instructions_saved_agree_with_the_thesis(self):
        rows = "".join(f"{i},{i % 5},{'abc'[i % 3]}\n" for i in range(9))
        small = [
            "--population",
            1500,
            "--generations",
            2,
            "--repeats",
            1,
            "--report",
            "thesis.html",
        ]
        figures = self.json("bench", "thesis", "-", *small, stdin=rows)["figures"]
        self.assertEqual(len(figures), 6)
        self.assertIn("6 rows of the first two classes", figures[0]["finding"])
        self.assertIn("18r = 36", figures[1]["finding"])
        for figure in (figures[2], figures[5]):
            saved = values(figure, "instructions")
            self.assertEqual((min(saved), max(saved)), (0, 199))
            for points, share in saved.items():
                self.assertAlmostEqual(share, 50 - 50 / (points + 1), delta=3)
        self.assertEqual(len(self.browse("thesis.html").text_of("svg")), 6)

    def test_synthetic_loads_follow_their_closed_forms(self):
        small = ["--random", "16x3", "--population", 200, "--generations", 40]
        lifetimes, chains = self.json("bench", "lifetimes", *small)["figures"]
        for figure in (lifetimes, chains):
            for x, share in values(figure, "synthetic").items():
                self.assertAlmostEqual(share, values(figure, "closed form")[x], delta=1.5)
        survival = list(values(lifetimes, "real run").values())
        self.assertEqual(survival[0], 100)
        self.assertTrue(0 < survival[3] < survival[1] < 60)
        self.assertAlmostEqual(sum(values(chains, "real run").values()), 100)

    def test_the_mountain_covers_sizes_and_strides(self):
        mountain, cost = self.json("bench", "memory", "--repeats", 1)["figures"]
        self.assertEqual(len(mountain["series"]), 6)
        self.assertEqual(min(values(mountain, "stride 64")), 16384)
        self.assertTrue(all(k > 0 for k in values(cost, "k vector").values()))

    def test_scaling_has_a_row_for_each_thread_count_after_one(self):
        small = ["--random", "64x3", "--population", 30, "--generations", 4, "--repeats", 2]
        flags = ["--threads", "2,3", "--placement", "compact", "--report", "scaling.html"]
        figures = self.json("bench", "scaling", *small, *flags, **self.cpu_clock())["figures"]
        strong, shares, weak, limit, losses = figures
        self.assertEqual(values(strong, "ideal"), {1: 1, 2: 2, 3: 3})
        self.assertEqual(values(strong, "speedup")[1], 1)
        self.assertEqual(len(strong["series"]["speedup"][2]["samples"]), 2)
        self.assertLess(values(strong, "executed G/s")[2], values(strong, "nominal G/s")[2])
        self.assertTrue(0 < values(shares, "serial")[1] < 100)
        self.assertGreater(values(strong, "seconds")[3], 0)
        lost, *causes = (values(losses, name) for name in losses["series"])
        self.assertEqual((lost[1], len(causes)), (0, 6))
        for threads in (2, 3):
            self.assertAlmostEqual(lost[threads], 100 - values(shares, "efficiency")[threads])
            self.assertAlmostEqual(lost[threads], sum(cause[threads] for cause in causes))
        self.assertEqual(values(weak, "population"), {1: 30, 2: 60, 3: 90})
        self.assertRegex(limit["finding"], r"^On 1: .* On 3: ")
        self.assertEqual(len(self.browse("scaling.html").text_of("svg")), 5)

    def test_scaling_names_too_many_threads_and_outside_load(self):
        crowd = 4 * len(os.sched_getaffinity(0))
        small = ["--random", "4096x3", "--population", 40, "--generations", 20, "--repeats", 1]
        self.compete()
        flags = ["--formulas", 0, "--threads", crowd, "--report", "scaling.html", "--json"]
        done = self.lineal("bench", "scaling", *small, *flags)
        found = json.loads(done.stdout)
        self.assertIn(f"Oversubscribed: {crowd} threads", found["warnings"][0])
        self.assertRegex(" ".join(found["warnings"]), "compete for the CPUs: on 1 thread|A quota")
        for warning in found["warnings"]:
            self.assertIn(warning, done.stderr)
            self.assertIn(warning, Page(self.read("scaling.html")).text_of("p"))
            self.assertNotIn("--time-limit", warning)  # which a suite refuses
        losses = found["figures"][-1]
        self.assertGreater(values(losses, "no CPU")[crowd], values(losses, "waiting")[crowd])

    def test_every_suite_names_too_many_threads(self):
        small = ["--random", "16x3", "--population", 20, "--generations", 30]
        found = self.json(
            "bench", "lifetimes", *small, "--threads", len(os.sched_getaffinity(0)) + 1
        )
        self.assertRegex(found["warnings"][0], "^Oversubscribed")

    def test_kernels_cover_every_operator(self):
        (figure,) = self.json("bench", "kernels", "--repeats", 1, "--isa", "baseline")["figures"]
        self.assertEqual(
            [point["name"] for point in figure["series"]["vector"]][::6],
            ["add", "max", "log", "if", "nand"],
        )
        self.assertTrue(
            all(
                rate > 0
                for name in ("scalar", "vector", "peak")
                for rate in values(figure, name).values()
            )
        )
        self.assertEqual(set(values(figure, "native").values()), {None})

    def test_the_standard_suite_has_its_known_digests_and_one_score(self):
        found = self.json("bench", "standard", "--repeats", 2, "--threads", 2)
        names = ["arithmetic", "functions", "memory", "synchronisation", "selection"]
        timed = [(each["name"], each["threads"]) for each in found["workloads"]]
        self.assertEqual(timed, [(name, threads) for name in names for threads in (1, 2)])
        times = [(each["quiet_seconds"], each["seconds"]) for each in found["workloads"]]
        quiet, typical = map(math.prod, zip(*map(min, times[::2], times[1::2]), strict=True))
        self.assertAlmostEqual(found["score"], 100 / quiet**0.2)
        self.assertAlmostEqual(found["noise"], (typical / quiet) ** 0.2 - 1)
        self.assertEqual("not quiet" in "".join(found["warnings"]), found["noise"] > 0.05)
        self.assertEqual((found["suite_version"], found["partial"]), (2, False))
        recorded = {"model", "core_kinds", "megahertz", "governor", "threads_per_core", "kernel"}
        self.assertLess(recorded | {"compiler", "flags", "commit", "date"}, set(found["machine"]))

    def test_every_suite_stops_on_a_signal_with_what_it_has(self):
        for suite in ("standard", "scaling", "kernels", "thesis", "memory", "lifetimes"):
            command = [LINEAL, "bench", suite, "--json", "--quiet", "--full", "--repeats", "100"]
            with self.subTest(suite), subprocess.Popen(command, stdout=subprocess.PIPE) as job:
                while job.poll() is None and not catches(job.pid, signal.SIGINT):
                    time.sleep(0.01)
                job.send_signal(signal.SIGINT)
                found = json.loads(job.communicate(timeout=120)[0])
                self.assertEqual((job.returncode, found["partial"]), (130, True))
                self.assertIsNone(found.get("score"))

    def test_bad_usage(self):
        self.refused(2, "--population: the standard suite", "bench", "standard", "--population", 9)
        self.refused(2, "no suite 'speed'", "bench", "speed")
        self.refused(2, "takes no data", "bench", "memory", "data.csv")
        self.refused(2, "--cache N", "bench", "lifetimes", "--cache", "off")

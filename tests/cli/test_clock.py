"""Time limits hold, and reported seconds are true. No bound here depends on the machine's load."""

import platform
import time
import unittest

from harness import CommandTest

WORKLOAD = ["--random", "200x3", "--population", 40, "--threads", 2]


def seconds_in(value, timed=False):
    """Every number of a result that is called seconds."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from seconds_in(member, key == "seconds" or timed)
    elif isinstance(value, list):
        for member in value:
            yield from seconds_in(member, timed)
    elif timed and isinstance(value, float):
        yield value


@unittest.skipUnless(platform.machine() == "x86_64", "only x86-64 has a time-stamp counter")
class CounterResetTest(CommandTest):
    def timed(self, *arguments, **clock):
        start = time.monotonic()
        result = self.json(
            *arguments, LD_PRELOAD=self.interposer("clocks"), RESET_TSC="20", **clock
        )
        elapsed = time.monotonic() - start
        found = list(seconds_in(result))
        self.assertTrue(found and 0 <= min(found) <= max(found) <= 2 * elapsed, (elapsed, found))
        return result, elapsed

    def test_a_run_ends_at_its_limit(self):
        result, elapsed = self.timed("run", *WORKLOAD, "--time-limit", 0.3)
        self.assertTrue(result["seconds"] < elapsed and elapsed > 0.3, (result["seconds"], elapsed))
        self.assertTrue(
            all(0 <= x < 2 * elapsed for x in result["phases"].values()), result["phases"]
        )
        # The wait for workers to start counts against the limit, but is in no generation.
        alone, _ = self.timed("run", *WORKLOAD, "--threads", 1, "--time-limit", 0.3, CPU_CLOCK="1")
        self.assertTrue(0.29 < alone["seconds"] < 0.6, alone["seconds"])

    def test_studies_end(self):
        self.timed("profile", *WORKLOAD, "--time-limit", 0.3)
        self.timed("tune", *WORKLOAD, "--time-limit", 0.3)


class DeadlineTest(CommandTest):
    """On one thread, with the process's CPU time for a clock."""

    def assert_ends_in_time(self, *workload):
        limit, first_generation_grace, slack = 0.1, 0.5, 0.3
        result = self.json(
            *["run", *workload, "--threads", 1, "--time-limit", limit],
            LD_PRELOAD=self.interposer("clocks"),
            CPU_CLOCK="1",
        )
        self.assertGreater(result["seconds"], 0.9 * limit)
        self.assertLess(result["seconds"], limit + first_generation_grace + slack)

    def test_within_a_long_program(self):
        self.assert_ends_in_time(
            *["--readout", "off", "--length", 100000, "--population", 10],
            *["--skip-introns", "off", "--backend", "scalar"],
        )

    def test_within_large_tournaments(self):
        self.assert_ends_in_time(
            "--random", "8x2", "--readout", "off", "--population", 2000, "--tournament", 1000000
        )

    def test_with_the_most_classes(self):
        rows = [[i % 128, i % 11, i % 17, f"c{i % 128}"] for i in range(4096)]
        self.assert_ends_in_time(self.table("d.csv", ["a", "b", "c", "y"], rows))

"""Builds programs for `lineal whatif`, and studies them. What the tests assert holds on a busy
machine too, where a study may rightly fail its own check and give no curves."""

import contextlib
import functools
import json
import subprocess
import tempfile
from pathlib import Path

from harness import CommandTest

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests" / "fixtures" / "whatif"
BUILT = tempfile.TemporaryDirectory()
TRIES = 4


@functools.cache
def build(source, *flags, name=None):
    path = Path(tempfile.mkdtemp(dir=BUILT.name)) / (name or source)
    common = ["cc", "-O2", "-pthread", "-D_GNU_SOURCE", f"-I{ROOT}/profiler/include", "-Wl,-z,now"]
    command = [*common, SOURCES / f"{source}.c", *flags, "-o", path]
    subprocess.run(command, check=True, capture_output=True)
    return path


def kinds(result):
    return [warning.split(":")[0] for warning in result["warnings"]]


def had_delays(result):
    return result["check"]["stretch"] is not None


def measured(test):
    """For a test of what a study measured, which a spell of other load can upset. It starts afresh
    with longer studies, and fails only if every try does, as under a fault of the product."""

    @functools.wraps(test)
    def tries(self):
        for _ in range(TRIES - 1):
            with contextlib.suppress(AssertionError):
                return test(self)
            self.patience *= 2
            self.setUp()
        return test(self)

    return tries


class WhatifTest(CommandTest):
    patience = 1  # a factor on time limits

    def whatif(self, *command, until=had_delays, seconds=0.5, flags=(), **options):
        """The time limit doubles until the study gets as far as the test needs."""
        seconds *= self.patience
        while True:
            line = ["whatif", "--json", "--quiet", "--time-limit", seconds, *flags, "--", *command]
            done = self.lineal(*line, status=None, **options)
            if "was still running" not in done.stderr or seconds > 30:
                self.assertEqual(done.returncode, 0, done.stderr)
                result = json.loads(done.stdout) | {"stderr": done.stderr}
                if until(result):
                    return result
                self.assertLess(seconds, 30, result["verdict"])
            seconds *= 2

    def finely(self, *command, **options):
        if "Coarse samples" in kinds(
            self.whatif(build("program"), "plain", until=bool, seconds=0.1)
        ):
            self.skipTest("perf_event_open is refused here")
        return self.whatif(*command, **options)

    def lines_of(self, name):
        return self.read(name).splitlines() if (self.folder / name).exists() else []

    def assert_three_to_one(self, result):
        large, small = (result["functions"][name]["cpu_share"] for name in ("large", "small"))
        self.assertAlmostEqual(large / (large + small), 0.75, delta=0.15)

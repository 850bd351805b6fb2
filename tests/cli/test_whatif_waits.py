"""Waits under `lineal whatif`: they lengthen with the program's work, and are rows."""

import platform
import socketserver
import subprocess
import threading
import time

from harness import LINEAL
from whatif_harness import WhatifTest, build, had_delays, measured

KINDS_OF_WAIT = 21


class Answers(socketserver.StreamRequestHandler):
    def handle(self):
        for _ in self.rfile:
            time.sleep(0.02)
            self.wfile.write(b"\n")


class Stream(socketserver.StreamRequestHandler):
    def handle(self):
        start = time.monotonic()
        for count in range(1, 5):
            time.sleep(max(start + 0.02 * count - time.monotonic(), 0))
            self.wfile.write(b"8 bytes.")


class WaitsTest(WhatifTest):
    def lengths(self):
        """Each wait's name, and its length by the program's clock and the real one."""
        return [
            (name, float(own), float(real))
            for name, own, real in map(str.split, self.lines_of("waits"))
        ]

    def caught(self, *command, **options):
        if platform.machine() != "x86_64":
            self.skipTest("it takes the breakpoints of x86-64")
        return self.finely(*command, seconds=2, **options)

    def serve(self, handler):
        server = socketserver.UnixStreamServer(str(self.folder / "socket"), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return "socket"

    @measured
    def test_every_timed_wait_is_slowed_and_none_is_early(self):
        def kept_no_pace(result):
            """Load can make a wait seem to keep a pace, beside which others may end early."""
            usable = had_delays(result) and not any(row["pace"] for row in result["waits"].values())
            if not usable:
                self.write("waits", "")
            return usable

        self.whatif(build("waits"), "timed", seconds=2, until=kept_no_pace)
        self.assertEqual([wait for wait in self.lengths() if wait[1] < 0.999], [])
        slowed = {name for name, own, real in self.lengths() if real > 1.9 * own}
        self.assertEqual(len(slowed), KINDS_OF_WAIT)

    @measured
    def test_a_wait_is_a_row_by_its_function_and_an_experiment_shortens_it(self):
        def was_shortened(result):
            return (
                any(real < 1.6 * own and own < 1.2 for _, own, real in self.lengths())
                and result["limiting_wait"]
            )

        result = self.whatif(build("waits"), "once", seconds=2, until=was_shortened)
        wait = result["waits"]["back_off"]
        self.assertEqual((result["limiting_wait"], result["limiting_function"]), ("back_off", None))
        self.assertEqual((wait["call"], wait["pace"]), ("usleep", False))
        self.assertAlmostEqual(wait["seconds"], 0.08)
        self.assertGreater(wait["curve"][5]["high"], 0.3)
        self.assertGreater(min(own for _, own, _ in self.lengths()), 0.999)

    @measured
    def test_a_periodic_timer_is_a_pace(self):
        result = self.caught(
            build("waits"),
            "periodic",
            until=lambda r: r["limiting_wait"] and r["waits"]["await_tick"]["pace"],
        )
        self.assertEqual(result["waits"]["await_tick"]["call"], "read")
        self.assertIn("pace that is kept in await_tick", result["verdict"])

    @measured
    def test_a_wait_for_the_outside_is_found_inside_the_c_library_and_lengthened(self):
        result = self.caught(
            build("waits"), "outside", self.serve(Answers), until=lambda r: r["limiting_wait"]
        )
        self.assertEqual(
            (result["limiting_wait"], result["waits"]["ask"]["call"]), ("ask", "fgets")
        )
        self.assertGreater(sum(real > 1.9 and own > 0.95 for _, own, real in self.lengths()), 3)

    @measured
    def test_a_wait_for_another_thread_is_no_row(self):
        result = self.caught(build("waits"), "pipes", until=lambda r: r["check"]["passed"])
        self.assertEqual(result["waits"], {})

    @measured
    def test_nor_is_it_one_after_a_stall_in_the_first_runs(self):
        result = self.caught(build("waits"), "pipes", "stalled", until=bool)
        self.assertEqual((result["waits"], had_delays(result)), ({}, True))

    @measured
    def test_a_pace_from_outside_bounds_every_saving(self):
        result = self.caught(
            build("waits"), "stream", self.serve(Stream), until=lambda r: "outside" in r["verdict"]
        )
        self.assertIsNone(result["limiting_function"])
        self.assertEqual(
            (result["waits"]["await_tick"]["pace"], result["waits"]["await_tick"]["curve"]),
            (True, []),
        )

    @measured
    def test_a_slow_standard_input_comes_as_slowly_to_every_run(self):
        reader = (
            "s=$(date +%s%N); touch started; read line; echo $line $(($(date +%s%N) - s)) >> reads"
        )
        writer = "until [ -e started ]; do sleep 0.01; done; sleep 0.3; echo late"
        script = (
            f"({writer}) | {LINEAL} whatif --time-limit {4 * self.patience} -- sh -c '{reader}'"
        )
        done = subprocess.run(
            ["sh", "-c", script], cwd=self.folder, capture_output=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        reads = [line.split() for line in self.lines_of("reads")]
        self.assertGreater(len(reads), 1)
        self.assertEqual(
            [(word, int(took) > 1e8) for word, took in reads], [("late", True)] * len(reads)
        )

"""`lineal whatif`: its runs, its outputs and its failures."""

import json
import os
import pty
import signal
import subprocess
import time
from pathlib import Path

from harness import LINEAL, Page
from whatif_harness import WhatifTest, build, kinds, measured


def has_verdict(result):
    return result["limiting_function"]


class StudyTest(WhatifTest):
    @measured
    def test_every_output_describes_the_study(self):
        flags = ["--report", "r.html", "--coz", "r.coz"]
        result = self.whatif(
            build("program", "-g"), "plain", flags=flags, seconds=2, until=has_verdict
        )
        self.assert_three_to_one(result)
        self.assertEqual(result["limiting_function"], "large")
        self.assertIn("side effects", result["method"])
        self.assertIn("selected=large:1\tspeedup=0.50", self.read("r.coz"))
        page = Page(self.read("r.html"))
        self.assertIn(result["verdict"], page.text_of("p"))
        self.assertRegex(page.text_of("mark")[0], r'^\d+ +WORK\(large, "large"\)')
        text = self.lineal("render", self.write("r.json", json.dumps(result))).stdout
        self.assertIn(result["verdict"], " ".join(text.split()))
        saved = result["functions"]["large"]["curve"][5]["saved"]
        self.assertRegex(text, rf"large .* {100 * saved:.1f} \+-")

    @measured
    def test_an_experiment_spares_a_function_with_its_callees_unless_told_not_to(self):
        def ratios():
            return [float(line) for line in self.lines_of("ratios")]

        def spared(_):
            return len(ratios()) > 8 and sorted(ratios())[1] < 0.65

        program = build("program", "-g")
        self.finely(program, "notes_ratio", flags=["--function", "caller"], until=spared)
        self.assertAlmostEqual(sorted(ratios())[len(ratios()) * 3 // 4], 1, delta=0.3)
        self.refused(
            1,
            "no sample fell",
            "whatif",
            "--self",
            "--function=notes_ratio",
            program,
            "notes_ratio",
        )

    @measured
    def test_children_and_closed_descriptors(self):
        for command in ("forks", "closes"):
            self.assert_three_to_one(
                self.whatif("sh", "-c", f"{build('program')} {command} && true")
            )

    def test_every_run_gets_the_input_and_the_output_is_kept_once(self):
        script = f"test -p /dev/stdin && {build('program')} copies | tee -a all"
        result = self.whatif("sh", "-c", script, flags=["--output", "out"], stdin="a\nb\n")
        self.assertEqual(self.read("out"), "a\nb\n")
        self.assertGreater(result["runs"], 2)
        self.assertGreaterEqual(self.lines_of("all").count("b"), result["runs"])
        self.assertEqual(
            self.whatif(build("program"), "copies", stdin="=x=")["stderr"].count("=x="), 1
        )

    @measured
    def test_binary_output_is_not_shown_and_no_run_writes_to_a_terminal(self):
        script = f"test -f /dev/stdout || kill $$; printf '\\377\\0ab'; {build('program')} plain"
        outer, inner = pty.openpty()
        command = [
            LINEAL,
            "whatif",
            "--json",
            "--quiet",
            "--time-limit",
            str(3 * self.patience),
            "--",
            "sh",
            "-c",
            script,
        ]
        result = json.loads(subprocess.check_output(command, stdin=inner, stderr=inner))
        os.write(inner, b"end")
        self.assertEqual(os.read(outer, 100), b"end")
        self.assertIn("Its 4 bytes of output are not text", result["method"])
        self.whatif("sh", "-c", script, flags=["--output", "out"], until=bool)
        self.assertEqual((self.folder / "out").read_bytes(), b"\xff\0ab")
        os.close(outer)
        os.close(inner)

    @measured
    def test_any_status_will_do_that_stays_the_same(self):
        result = self.whatif(build("cases"), "no_match", seconds=2)
        self.assertEqual(result["status"], 1)
        self.assertGreater(result["functions"]["decode"]["cpu_share"], 0.9)

    @measured
    def test_a_daemon_is_timed_to_its_end_and_runs_once_at_a_time(self):
        script = f"mkdir lock || exit 9; ({build('program')} plain; rmdir lock; echo >> ends) &"
        result = self.whatif("sh", "-c", script)
        self.assert_three_to_one(result)
        self.assertGreaterEqual(len(self.lines_of("ends")), result["runs"])
        self.assertFalse((self.folder / "lock").exists())

    def test_a_daemon_that_stays_is_refused_before_a_second_run_and_ended(self):
        script = "setsid sh -c 'echo $$ >> pids; exec sleep 100' &"
        self.refused(
            1, "left a process behind", "whatif", "--time-limit", 2, "--", "sh", "-c", script
        )
        (process,) = self.lines_of("pids")
        self.assertFalse(Path("/proc", process).exists())

    @measured
    def test_a_progress_point_needs_one_run_and_no_library(self):
        subprocess.run([build("program"), "marks"], check=True)
        result = self.whatif(build("program"), "serves", seconds=3)
        self.assertEqual((result["progress"], result["runs"], result["latency"]), (True, 1, {}))
        self.assert_three_to_one(result)

    @measured
    def test_latency_is_measured_from_one_thread_to_another(self):
        flags = ["--report", "r.html"]
        result = self.finely(
            build("program"),
            "answers",
            seconds=3,
            flags=flags,
            until=lambda r: r["latency_seconds"],
        )
        usual, curves = (
            result["latency_seconds"]["<request>"],
            result["latency"]["<request>"]["large"],
        )
        self.assertLess(1e-4, usual["p50"])
        self.assertLess(usual["p50"], usual["p99"])
        self.assertGreater(curves["p50"][5]["high"], 0.25)
        self.assertEqual([len(curves[key]) for key in ("p50", "p99")], [10, 10])
        self.assertEqual(result["waits"]["send_requests"]["curve"], [])
        self.assertIn(
            "median latency of <request>", " ".join(Page(self.read("r.html")).text_of("h3"))
        )

    def test_a_study_that_fails_its_check_has_no_verdict_and_no_curve(self):
        usual, static = build("program"), build("program", "-static")
        for causes, seconds, *command in [
            ({"Not stretched", "Other work"}, 0.5, usual, "works_by_the_true_clock"),
            ({"Brief work"}, 1, usual, "brief"),
            ({"Unsteady"}, 3, usual, "queues"),
            ({"Not sampled"}, 1, "sh", "-c", f"{usual} plain; {static} plain; true"),
        ]:
            with self.subTest(command):
                result = self.finely(
                    *command,
                    seconds=seconds,
                    flags=["--coz", "r.coz"],
                    until=lambda r, c=causes: c & {*kinds(r)},
                )
                self.assertIsNone(result["limiting_function"])
                self.assertEqual(result["verdict"], f"No verdict. {result['warnings'][0]}")
                self.assertEqual(result["functions"]["large"]["curve"], [])
                self.assertEqual(self.read("r.coz"), "")

    @measured
    def test_without_perf_event_open_it_works_and_warns(self):
        usual = build("program")
        command = [
            LINEAL,
            "whatif",
            "--json",
            f"--time-limit={3 * self.patience}",
            "--",
            usual,
            "plain",
        ]
        result = json.loads(
            subprocess.check_output([usual, "refuse", *command], stdin=subprocess.DEVNULL)
        )
        self.assertIn("failed (Operation not permitted)", " ".join(result["warnings"]))
        self.assert_three_to_one(result)

    def test_failures_name_their_cause_and_keep_old_files(self):
        self.write("old", "old")
        for cause, seconds, *command in [
            ("cannot run ./absent: No such file", 9, "./absent"),
            ("ended by a signal (Segmentation fault)", 9, "sh", "-c", "kill -SEGV $$"),
            ("still running after 1 s, with no progress point", 1, "sleep", "100"),
        ]:
            with self.subTest(cause):
                self.refused(
                    1, cause, "whatif", "--time-limit", seconds, "--output=old", "--", *command
                )
        self.assertEqual(self.read("old"), "old")
        self.refused(1, "in run 2, though the first exited with 0", "whatif", "mkdir", "once")
        self.refused(1, "it is not from", "render", self.write("other.json", "{}"))

    def test_a_static_program_runs_once_and_keeps_its_output(self):
        static = build("program", "-static")
        done = self.lineal("whatif", "--output=out", static, "copies", stdin="text", status=1)
        self.assertIn("statically linked", done.stderr)
        self.assertEqual(self.read("out"), "text")

    def test_the_help_is_its_own(self):
        text = " ".join(self.lineal("whatif", "--help").stdout.split())
        self.assertIn("End the study after this long", text)
        self.assertNotIn("generation", text)

    @measured
    def test_an_interrupt_ends_the_program_and_prints_what_is_known(self):
        script = f"echo $$ >> pids; exec {build('program')} plain"
        with subprocess.Popen(
            [LINEAL, "whatif", "--json", "--time-limit", "60", "--", "sh", "-c", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            cwd=self.folder,
        ) as study:
            while len(self.lines_of("pids")) < 25 and study.poll() is None:
                time.sleep(0.01)
            study.send_signal(signal.SIGINT)
            self.assertIn("large", json.loads(study.stdout.read())["functions"])
        self.assertEqual(study.returncode, 130)
        self.assertFalse(Path("/proc", self.lines_of("pids")[-1]).exists())

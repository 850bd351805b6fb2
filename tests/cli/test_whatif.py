"""`lineal whatif` on programs that know nothing of it. Checks of savings are wide, for noise."""

import json
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from harness import LINEAL, CommandTest, Page

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "tests" / "fixtures" / "whatif" / "program.c"


def kinds(result):
    return [warning.split(":")[0] for warning in result["warnings"]]


def saved(result, function):
    return result["functions"][function]["curve"][5]["saved"]


class WhatifTest(CommandTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)
        cls.build("libwork.so", "-shared", "-fPIC", "-DLIBRARY")
        cls.usual = cls.build("usual", "-Wl,--no-as-needed", cls.built / "libwork.so")

    @classmethod
    def build(cls, name, *flags):
        command = ["cc", "-O1", "-pthread", "-D_GNU_SOURCE", f"-I{ROOT}/profiler/include", SOURCE]
        subprocess.run([*command, *flags, "-o", cls.built / name], check=True, capture_output=True)
        return cls.built / name

    def whatif(self, *command, seconds=1, flags=(), **options):
        line = ["whatif", "--json", "--time-limit", seconds, *flags, "--", *command]
        return json.loads(self.lineal(*line, **options).stdout)

    def finely(self, *command, **options):
        result = self.whatif(*command, **options)
        if "Coarse samples" in kinds(result):
            self.skipTest("perf_event_open is refused here")
        return result

    def assert_three_to_one(self, result):
        large, small = (result["functions"][name]["cpu_share"] for name in ("large", "small"))
        self.assertAlmostEqual(large / (large + small), 0.75, delta=0.15)

    def test_every_output_describes_the_study(self):
        flags = ["--report", "r.html", "--coz", "r.coz"]
        result = self.finely(self.usual, "plain", seconds=3, flags=flags)
        self.assert_three_to_one(result)
        self.assertAlmostEqual(saved(result, "large"), 0.37, delta=0.12)
        self.assertIn("side effects", result["method"])
        self.assertIn("selected=large:1\tspeedup=0.50", self.read("r.coz"))
        self.assertIn(result["verdict"], Page(self.read("r.html")).text_of("p"))
        text = self.lineal("render", self.write("r.json", json.dumps(result))).stdout
        self.assertIn(result["verdict"], " ".join(text.split()))
        self.assertRegex(text, rf"large .* {100 * saved(result, 'large'):.1f} \+-")

    def test_work_beside_a_longer_sleep_saves_nothing(self):
        result = self.finely(self.usual, "hidden", seconds=5)
        self.assertGreater(*(result["functions"][name]["cpu_share"] for name in ("large", "small")))
        self.assertLess(saved(result, "large"), saved(result, "small") - 0.03)
        self.assertNotIn("Not stretched", kinds(result))

    def test_names_are_demangled_and_found_in_libraries(self):
        found = self.whatif(self.usual, "names")["functions"]
        wanted = {"Shape::area", "shapes::total", "shapes::draw", "in_library"}
        self.assertLessEqual(wanted, set(found))

    def test_a_stripped_program_keeps_its_functions_apart(self):
        result = self.whatif(self.build("bare", "-s"), "plain")
        self.assertEqual(sum(name.startswith("bare+0x") for name in result["functions"]), 2)
        self.assertIn("No symbols", kinds(result))

    def test_a_program_at_a_fixed_address(self):
        self.assert_three_to_one(self.whatif(self.build("fixed", "-no-pie"), "plain"))

    def test_functions_can_be_named(self):
        result = self.whatif(self.usual, "plain", flags=["--function", "small"])
        self.assertEqual(list(result["functions"]), ["small"])
        cause = "--function absent: no sample fell in a function of that name"
        self.refused(1, cause, "whatif", "--function", "absent", "--", self.usual, "plain")

    def test_children_signals_and_closed_descriptors(self):
        for command in ("forks", "signals", "closes"):
            with self.subTest(command):
                result = self.whatif("sh", "-c", f"{self.usual} {command} && true")
                self.assert_three_to_one(result)

    def test_every_run_gets_the_input_and_the_output_is_kept_once(self):
        script = f"{self.usual} copies | tee -a all"
        result = self.whatif("sh", "-c", script, flags=["--output", "out"], stdin="a\nb\n")
        self.assertEqual(self.read("out"), "a\nb\n")
        self.assertGreater(result["runs"], 3)
        self.assertEqual(self.read("all"), "a\nb\n" * result["runs"])
        done = self.lineal("whatif", "--time-limit", 1, "--", self.usual, "copies", stdin="=x=")
        self.assertEqual((done.stdout.count("=x="), done.stderr.count("=x=")), (0, 1))

    def test_a_progress_point_needs_one_run_and_no_library(self):
        subprocess.run([self.usual, "marks"], check=True)
        result = self.finely(self.usual, "serves", seconds=4)
        self.assertEqual((result["progress"], result["runs"]), (True, 1))
        self.assertAlmostEqual(saved(result, "large"), 0.37, delta=0.12)

    def test_what_would_make_a_curve_wrong_is_warned_of(self):
        static = self.build("child", "-static")
        for warning, seconds, *command in [
            ("Not stretched", 2, self.usual, "waits_for_a_time"),
            ("Not stretched", 2, self.usual, "works_by_the_clock"),
            ("Brief work", 1, self.usual, "brief"),
            ("Unsteady", 4, self.usual, "queues"),
            ("Not sampled", 1, "sh", "-c", f"{self.usual} plain; {static} plain; true"),
            ("Left running", 1, "sh", "-c", f"sleep 0.5 & {self.usual} plain"),
            ("Too short", 0.15, self.usual, "plain"),
        ]:
            with self.subTest(command):
                self.assertIn(warning, kinds(self.finely(*command, seconds=seconds)))

    def test_without_perf_event_open_it_works_and_warns(self):
        command = [LINEAL, "whatif", "--json", "--time-limit", "2", "--", self.usual, "plain"]
        output = subprocess.check_output([self.usual, "refuse", *command], stdin=subprocess.DEVNULL)
        result = json.loads(output)
        self.assertIn("failed (Operation not permitted)", " ".join(result["warnings"]))
        self.assert_three_to_one(result)

    def test_failures_name_their_cause_and_keep_old_files(self):
        self.write("old", "old")
        for cause, *command in [
            ("cannot run ./absent: No such file", "./absent"),
            ("statically linked", self.build("static", "-static"), "plain"),
            ("exited with status 3, so it was not profiled", "sh", "-c", "exit 3"),
            ("ended by a signal (Segmentation fault)", "sh", "-c", "kill -SEGV $$"),
            ("in run 2, though the first went well", "mkdir", "once"),
            ("still running after 1 s, with no progress point", "sleep", "100"),
        ]:
            with self.subTest(cause):
                self.refused(1, cause, "whatif", "--time-limit", 1, "--output=old", "--", *command)
        self.assertEqual(self.read("old"), "old")
        self.refused(1, "it is not from", "render", self.write("other.json", "{}"))

    def test_an_interrupt_ends_the_program_and_prints_what_is_known(self):
        script = f"echo $$ > pid; exec {self.usual} serves"
        with subprocess.Popen(
            [LINEAL, "whatif", "--json", "--time-limit", "60", "--", "sh", "-c", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            cwd=self.folder,
        ) as study:
            time.sleep(3)
            study.send_signal(signal.SIGINT)
            self.assertIn("large", json.loads(study.stdout.read())["functions"])
        self.assertEqual(study.returncode, 130)
        self.assertFalse(Path("/proc", self.read("pid").strip()).exists())

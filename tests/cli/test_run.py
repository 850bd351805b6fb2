"""lineal run."""

import json
import os
import pty
import shlex
import signal
import subprocess
import time

from harness import LINEAL, SMALL, CommandTest

LINE = "x,z,y\n" + "".join(f"{i},{i % 7},{2 * i + i % 7}\n" for i in range(40))


class RunTest(CommandTest):
    def test_json_has_the_promised_shape(self):
        result = self.json(
            "run", *SMALL, "--preset", "thesis", "--length", 20, "--holdout", 0.25, "--threads", 2
        )
        self.assertEqual((result["version"], result["generations"]), (1, 5))
        self.assertRegex(result["digest"], "^[0-9a-f]{32}$")
        self.assertEqual(result["instructions"]["nominal"], 6 * 60 * 20 * 150)
        self.assertLess(result["instructions"]["executed"], result["instructions"]["nominal"])
        self.assertEqual(list(result["phases"]), ["interpret", "copy", "select", "wait", "other"])
        self.assertTrue(all(seconds > 0 for seconds in result["phases"].values()))
        self.assertEqual((result["train"]["rows"], result["test"]["rows"]), (150, 50))
        self.assertEqual(result["settings"]["threads"], 2)
        self.assertEqual(result["settings"]["backend"], "vector")
        self.assertGreater(result["machine"]["cpus"], 0)

    def test_the_printed_program_has_the_printed_loss_and_score(self):
        data = self.write("line.csv", LINE)
        result = self.json("run", data, "--generations", 5, "--readout", "off", "--test", data)
        text = self.lineal("run", data, "--generations", 5, "--readout", "off", "--verbose").stdout
        printed = text.split("output in r[1]\n")[1].split("\n\n")[0]
        for program in (result["best"]["program"], printed):
            losses = self.json("eval", "-", data, stdin=program)["losses"]
            self.assertEqual(losses, [result["train"]["loss"]])
        targets = [2 * i + i % 7 for i in range(40)]
        variance = sum((y - sum(targets) / 40) ** 2 for y in targets) / 40
        self.assertAlmostEqual(result["train"]["score"], 1 - result["train"]["loss"] / variance)
        self.assertEqual(result["test"], result["train"])
        self.assertIn("interpret", text)

    def test_classes_are_learned(self):
        rows = "".join(f"{i},{['low', 'mid', 'top'][i // 10]}\n" for i in range(30))
        result = self.json("run", "-", "--generations", 100, stdin="x,level\n" + rows)
        self.assertEqual(result["data"]["classes"], ["low", "mid", "top"])
        self.assertGreater(result["train"]["score"], 0.9)

    def test_the_recorded_command_replays_a_timed_run(self):
        data = self.write("it's a table.csv", LINE)
        timed = ["--population", 50, "--formulas", 0, "--time-limit", 0.3]
        result = self.json("run", data, *timed, **self.cpu_clock())
        self.assertGreater(result["generations"], 0)
        again = json.loads(self.lineal(*shlex.split(result["command"])[1:]).stdout)
        self.assertEqual(again["digest"], result["digest"])

    def test_a_signal_keeps_the_last_whole_generation(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            history = self.folder / f"history-{number}.csv"
            endless = ["--generations", "unlimited", "--json", "--history", history]
            with subprocess.Popen([LINEAL, "run", *SMALL, *endless], stdout=subprocess.PIPE) as run:
                while run.poll() is None and not (
                    history.exists() and "\n0," in history.read_text()
                ):
                    time.sleep(0.01)
                run.send_signal(number)
                result = json.load(run.stdout)
            self.assertEqual(run.returncode, 130)
            self.assertEqual(len(history.read_text().splitlines()), result["generations"] + 2)
            again = self.json("run", *SMALL, "--generations", result["generations"])
            self.assertEqual(again["digest"], result["digest"])

    def test_the_bar_shows_only_on_a_terminal(self):
        timed = ["run", "--random", "50x2", "--population", "20", "--time-limit", "0.4"]
        self.assertEqual(self.lineal(*timed).stderr, "")
        for flags, shown in (([], True), (["--quiet"], False)):
            screen, terminal = pty.openpty()
            subprocess.run(
                [LINEAL, *timed, *flags],
                stdout=subprocess.PIPE,
                stderr=terminal,
                env=os.environ | self.cpu_clock(),
                check=True,
            )
            os.write(terminal, b"end")
            self.assertEqual(b"% generation" in os.read(screen, 4096), shown)
            os.close(screen)
            os.close(terminal)

    def test_it_works_where_binding_is_refused_and_on_a_synthetic_machine(self):
        expected = self.json("run", *SMALL)["digest"]
        synthetic = self.json(
            "run", *SMALL, "--threads", 8, HWLOC_SYNTHETIC="pack:2 [numa] core:2 pu:2"
        )
        self.assertEqual((synthetic["settings"]["threads"], synthetic["digest"]), (8, expected))
        done = self.lineal(
            "run", *SMALL, "--pin", "on", LD_PRELOAD=self.interposer("refuse_binding")
        )
        self.assertIn("binding refused", done.stderr)
        self.assertIn(expected, done.stdout)

    def test_programs_of_functions_start_in_the_interpreter(self):
        workload = ["run", *SMALL, "--random", "20000x3", "--readout", "off", "--ops"]
        arithmetic = self.json(*workload, "add,mul")
        if arithmetic["machine"]["isa"] == "baseline":
            self.skipTest("this processor has no native back end")
        self.assertEqual(arithmetic["settings"]["backend"], "native")
        functions = self.json(*workload, "add,sin,exp")
        self.assertEqual(functions["settings"]["backend"], "vector")
        self.assertEqual(functions["stages"][0]["backend"], "vector")

    def test_without_executable_memory_the_interpreter_runs(self):
        workload = ["run", *SMALL, "--random", "200000x3", "--readout", "off", "--ops", "add,mul"]
        guard = {"LD_PRELOAD": self.interposer("guard_code_memory")}
        expected = self.json(*workload, **guard)
        if expected["machine"]["isa"] == "baseline":
            self.skipTest("this processor has no native back end")
        self.assertEqual(expected["settings"]["backend"], "native")
        for grants, backend in [("0", "vector"), ("1", "native")]:
            done = self.lineal(*workload, "--json", EXECUTABLE_GRANTS=grants, **guard)
            self.assertIn("executable memory refused", done.stderr)
            result = json.loads(done.stdout)
            self.assertEqual(result["settings"]["backend"], backend)
            self.assertEqual(result["digest"], expected["digest"])
        forced = [*workload, "--backend", "native"]
        done = self.lineal(*forced, status=1, EXECUTABLE_GRANTS="0", **guard)
        self.assertIn("native needs executable memory", done.stderr)
        self.refused(1, "needs x86-64 with --isa avx2", *forced, "--isa", "baseline")

    def test_public_tables_are_read_as_published(self):
        for name, rows, features, classes in [
            ("Concrete.csv", 1030, 8, 0),
            ("airfoil_self_noise.dat", 1503, 5, 0),
            ("yacht_hydrodynamics.data", 308, 6, 0),
            ("Poly-10.csv", 500, 10, 0),
            ("winequality-red.csv", 1599, 11, 6),
            ("ionosphere.csv", 351, 34, 2),
            ("digits.csv", 1797, 64, 10),
        ]:
            data = self.json("run", self.public_data(name), "--generations", 1)["data"]
            found = (data["rows"], len(data["features"]), len(data["classes"]))
            self.assertEqual(found, (rows, features, classes), name)
        penguins = self.json(
            "run", self.public_data("penguins.csv"), "--target", "species", "--generations", 20
        )
        self.assertEqual((penguins["data"]["rows"], penguins["data"]["missing_cells"]), (344, 19))
        self.assertGreater(penguins["train"]["score"], 0.97)

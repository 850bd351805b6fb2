"""lineal eval, trace and topology, and how every command refuses bad usage."""

import re
import subprocess

from harness import LINEAL, SMALL, CommandTest

# The worked example of execution traces in Downey's thesis, figure 7.1.
THESIS_PROGRAM = """\
r[1] = 3.1 + f1;
r[3] = f2 / r[1];
r[2] = r[1] * r[1];
r[1] = f1 - f1;
r[1] = r[1] - 1.5;
r[2] = r[2] + r[1];
"""
THESIS_TRACE = [
    [0, 0, 0],
    [3.2, 0, 0],
    [3.2, 0, 0.94],
    [3.2, 10.24, 0.94],
    [0, 10.24, 0.94],
    [-1.5, 10.24, 0.94],
    [-1.5, 8.74, 0.94],
]


class TraceTest(CommandTest):
    def test_it_reproduces_the_thesis(self):
        files = self.write("p", THESIS_PROGRAM), self.write("d", "f1,f2,y\n9,9,9\n0.1,3,0\n")
        steps = self.json("trace", *files, "--row", 2, "--cache", 2)["steps"]
        self.assertEqual([[round(x, 2) for x in s["registers"]] for s in steps], THESIS_TRACE)
        self.assertEqual([s["index"] for s in steps if s["cache_point"]], [2, 4])
        self.assertEqual([s["index"] for s in steps if not s["intron"]], [0, 4, 5])
        text = self.lineal("trace", *files, "--row", 2).stdout
        self.assertRegex(text, r"3 .* 3\.2 +10\.24 +0\.9375 .*cache point")

    def test_it_shows_what_a_false_condition_skips(self):
        program = self.write("p", "if f1 < 0\nif f1 > 0\nr[1] = 5\nr[1] = r[1] + 1\n")
        steps = self.json("trace", program, "-", stdin="1,0\n")["steps"]
        self.assertEqual([s["skipped"] for s in steps], [False, False, True, True, False])
        self.assertEqual(steps[-1]["registers"], [1])


class EvalTest(CommandTest):
    def test_losses_and_outputs(self):
        programs = self.write("p", "r[1] = f1 * 2\n\nr[1] = exp(1000)\n\nr[2] = 1\n")
        data = self.write("d", "x,y\n1,2\n0.25,1.5\n")
        self.write("out.csv", "an older and much longer file\n" * 9)
        result = self.json("eval", programs, data, "--outputs", "out.csv")
        self.assertEqual(result["losses"], [0.5, None, 3.125])
        self.assertEqual(
            self.read("out.csv"), "program_1,program_2,program_3\n2,inf,0\n0.5,inf,0\n"
        )

    def test_classes_are_written_in_their_own_spelling(self):
        data = self.write("d", 'x,y\n1,"b, c"\n-1,a\n2,a\n0,a\n')
        result = self.json("eval", "-", data, "--outputs", "out.csv", stdin="r[2] = f1")
        self.assertEqual(result["losses"], [0.25])
        self.assertEqual(self.read("out.csv"), 'program_1\n"b, c"\na\n"b, c"\na\n')

    def test_an_input_is_never_overwritten(self):
        programs, data = self.write("p", "r[1] = f1"), self.write("d", "1,2\n")
        self.refused(2, "already uses", "eval", programs, data, "--outputs", "./d")
        self.assertEqual(self.read("d"), "1,2\n")


class TopologyTest(CommandTest):
    def test_workers_spread_over_nodes(self):
        result = self.json("topology", "--threads", 3, HWLOC_SYNTHETIC="pack:2 [numa] core:2 pu:2")
        self.assertEqual(
            [(w["cpu"], w["node"]) for w in result["workers"]], [(0, 0), (4, 1), (2, 0)]
        )


class UsageTest(CommandTest):
    def test_every_command_has_help_with_examples(self):
        commands = re.findall(r"^  (\w+)  +[A-Z]", self.lineal("--help").stdout, re.MULTILINE)
        self.assertLessEqual({"run", "eval", "trace", "topology"}, set(commands))
        for command in commands:
            self.assertIn(f"Examples:\n  lineal {command}", self.lineal(command, "--help").stdout)

    def test_the_help_fits_a_screen_and_help_all_has_every_flag(self):
        for command in ("run", "profile", "tune", "bench", "eval", "trace"):
            short, whole = (self.lineal(command, flag).stdout for flag in ("--help", "--help-all"))
            self.assertLessEqual(len(short.splitlines()), 24, command)
            self.assertLessEqual(max(map(len, short.splitlines())), 100, command)
            shown, listed = ({*re.findall(r"(?m)^ +--([a-z-]+)", text)} for text in (short, whole))
            self.assertLess({"json", "help-all"}, shown)
            self.assertLess(shown | {"delimiter", "speculate"}, listed)
        whole = self.lineal("run", "--help-all").stdout
        for name in self.json("run", "--generations", 0)["settings"]:
            self.assertIn(f"--{name.replace('_', '-')}=", whole)

    def test_bad_usage_exits_with_2(self):
        data = self.write("d", "x,y\n1,a\n2,b\n3,c\n")
        self.refused(2, "Usage")
        self.refused(2, "'walk' is not a command", "walk")
        self.refused(2, "--colour", "run", "--colour")
        self.refused(2, "--threads: cannot use '0'", "run", "--threads", 0)
        self.refused(2, "ROWSxFEATURES", "run", "--random", 100)
        self.refused(2, "not both", "run", data, "--random", "9x9")
        self.refused(2, "3 classes need 3", "run", data, "--readout", "off", "--registers", 2)
        self.refused(2, "no column 'z'", "run", data, "--target", "z")
        self.refused(2, "PROGRAMS DATA", "eval", data)
        self.refused(2, "only 3 rows", "trace", self.write("p", "r[1] = 1"), data, "--row", 4)

    def test_bad_data_exits_with_1_and_names_file_and_line(self):
        data = self.write("d.csv", "x,y\n1,2\n3,4\n")
        self.refused(1, "absent.csv: cannot open", "run", "absent.csv")
        self.refused(
            1, "bad.csv:3: column 1 (x)", "run", self.write("bad.csv", "x,y\n1,2\nfour,4\n")
        )
        self.refused(1, "p.txt:2: f2", "eval", self.write("p.txt", "r[1] = 1\nr[1] = f2\n"), data)
        self.refused(1, "cannot write", "run", data, "--history", "absent/history.csv")
        self.refused(1, "GiB", "run", data, "--population", 10**8, "--length", 10**5)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run(
                [LINEAL, "run", *SMALL], stdout=full, stderr=subprocess.PIPE, check=False
            )
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"No space left", done.stderr)

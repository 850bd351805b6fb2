"""How every command writes its files: checked first, never over an input, and in one step."""

import csv
import json
import os
import resource
import shlex
import shutil
import signal
import subprocess
import time

from harness import LINEAL, CommandTest

DATA = "x,z,y\n" + "".join(f"{i},{i % 7},{i**1.5 + i % 7 * (i % 3)}\n" for i in range(60))
SHORT = "--population 20 --generations 3 --threads 1"
RUN = f"run d.csv {SHORT}"
RUN_OUTPUTS = ["--model", "--checkpoint", "--history", "--report"]

# Each command with each of its outputs. None could end before the test's time-out.
ENDLESS = [
    *(f"run d.csv --generations unlimited {flag}" for flag in RUN_OUTPUTS),
    "profile d.csv --time-limit 9999 --report",
    "profile d.csv --time-limit 9999 --coz",
    "tune d.csv --time-limit 9999 --report",
    "tune d.csv --time-limit 9999 --save",
    "bench scaling d.csv --generations 99999999 --report",
    "eval p.txt d.csv --outputs",
]


class OutputTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("d.csv", DATA)
        self.write("p.txt", "r[1] = f1\n")

    def shell(self, line, status=0, program=LINEAL, **options):
        """Runs the command with a shell's redirections."""
        done = subprocess.run(
            ["bash", "-c", f'exec "$0" {line}', program],
            capture_output=True,
            errors="replace",
            cwd=self.folder,
            timeout=60,
            check=False,
            **options,
        )
        self.assertEqual(done.returncode, status, f"{line}: {done.stderr}")
        return done

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_refused(self, status, cause, line, **options):
        before = self.files()
        done = self.shell(line, status, **options)
        self.assertIn(cause, done.stderr, line)
        self.assertEqual((done.stdout, self.files()), ("", before), line)

    def history(self, name="h.csv"):
        header, *lines = csv.reader(self.read(name).splitlines())
        self.assertEqual(header, ["generation", "seconds", "best_loss", "best_size"])
        self.assertEqual([int(line[0]) for line in lines], list(range(len(lines))))
        return lines

    def start_endless(self, *flags, **options):
        """Returns once the run has written ten generations to h.csv."""
        endless = [*RUN.split(), "--generations", "unlimited", "--history", "h.csv", *flags]
        run = subprocess.Popen(
            [LINEAL, *endless], stdout=subprocess.PIPE, cwd=self.folder, **options
        )
        self.addCleanup(run.kill)
        self.await_generation(run, 10)
        return run

    def await_generation(self, run, number):
        while not (self.folder / "h.csv").exists() or f"\n{number}," not in self.read("h.csv"):
            self.assertIsNone(run.poll())
            time.sleep(0.005)


class ProtectionTest(OutputTest):
    def test_no_output_may_be_the_data_under_any_name(self):
        os.symlink("d.csv", self.folder / "soft")
        os.link(self.folder / "d.csv", self.folder / "hard")
        for command in ENDLESS:
            for name in ("d.csv", "soft", "hard", "/dev/fd/5 5>>d.csv"):
                self.assert_refused(2, "already uses that file, as an input", f"{command} {name}")
            piped = command.replace("d.csv", "-")
            self.assert_refused(2, "already uses", f"{piped} d.csv < d.csv")

    def test_nor_a_test_table_a_config_or_a_checkpoint_with_its_tables(self):
        self.write("t.csv", DATA)
        self.write("copy.csv", DATA)
        self.write("c.json", '{"format": "lineal-config", "version": 1, "settings": {}}')
        self.shell(f"{RUN} --test t.csv --checkpoint r.ck")
        for flag in RUN_OUTPUTS:
            self.assert_refused(2, "its --test", f"{RUN} --test t.csv {flag} t.csv")
            self.assert_refused(2, "its --config", f"{RUN} --config c.json {flag} c.json")
            self.assert_refused(2, "checkpoint's data", f"run --resume r.ck {flag} d.csv")
            self.assert_refused(2, "checkpoint's data", f"run copy.csv --resume r.ck {flag} d.csv")
            self.assert_refused(2, "checkpoint's test", f"run --resume r.ck {flag} t.csv")
        self.assert_refused(2, "its --resume", "run --resume r.ck --model r.ck")
        self.assert_refused(2, "checkpoint's data", "tune --resume r.ck --save d.csv")
        self.assert_refused(2, "checkpoint's data", "profile --resume r.ck --coz d.csv")

    def test_standard_output_may_not_be_an_input(self):
        self.shell(f"{RUN} --model m.json")
        self.assert_refused(2, "standard output", "predict m.json d.csv >> d.csv")
        self.assert_refused(2, "standard output", "predict m.json - < d.csv >> d.csv")
        self.assert_refused(2, "standard output", "export m.json >> m.json")

    def test_two_outputs_may_not_be_one_file_even_a_new_one(self):
        os.symlink("new", self.folder / "dangling")
        os.symlink(".", self.folder / "here")
        self.write("log", "earlier\n")
        for name in ("new", "./new", "here/new", "dangling"):
            self.assert_refused(2, "its --report", f"{RUN} --report new --model {name}")
        self.assert_refused(2, "its --history", f"{RUN} --history /dev/fd/5 --model log 5>>log")
        self.assert_refused(2, "its standard output", f"{RUN} --model log >> log")
        self.shell(f"{RUN} " + " ".join(f"{flag} /dev/null" for flag in RUN_OUTPUTS))

    def test_a_file_may_be_named_as_a_word_of_the_command(self):
        self.write("2", "old")
        self.shell(f"{RUN} --repeats 2 --model 2")
        self.shell("export 2")
        self.shell("bench lifetimes --generations 26 --population 20 > lifetimes")

    def test_a_bad_path_is_refused_before_the_work(self):
        os.symlink("loop", self.folder / "loop")
        for command in ENDLESS:
            self.assert_refused(1, "absent/out: cannot write: No such", f"{command} absent/out")
        for name, cause in [
            (".", "Is a directory"),
            ("d.csv/out", "Not a directory"),
            ("loop", "Too many levels"),
            ("n" * 256, "File name too long"),
            ("/dev/fd/9", "Bad file descriptor"),
            ("/dev/stdin < p.txt", "Bad file descriptor"),
        ]:
            self.assert_refused(1, f"cannot write: {cause}", f"{ENDLESS[0]} {name}")

    def test_so_is_a_file_that_could_not_be_replaced(self):
        root = not os.getuid()
        user = {"program": shutil.copy(LINEAL, self.folder), "user": 65534 if root else None}
        self.folder.chmod(0o755)
        cases = [
            ("closed", 0o555, 0o666, "folder is not writable"),
            ("open", 0o777, 0o444, "denied"),
        ]
        cases += [("sticky", 0o1777, 0o666, "another user")] if root else []
        for name, folder_mode, file_mode, cause in cases:
            (self.folder / name).mkdir()
            (self.folder / self.write(f"{name}/old", "old")).chmod(file_mode)
            (self.folder / name).chmod(folder_mode)
            for command in ENDLESS[:4]:
                self.assert_refused(1, cause, f"{command} {name}/old", **user)


class WritingTest(OutputTest):
    def test_a_file_keeps_its_links_and_permissions_and_may_have_the_longest_name(self):
        for number, flag in enumerate(RUN_OUTPUTS):
            name = str(number) * 255
            link, target = self.folder / f"link{number}", self.folder / name
            link.symlink_to(name)
            self.shell(f"{RUN} {flag} {link}")
            target.write_text("old")
            target.chmod(0o640)
            self.shell(f"{RUN} {flag} {link}")
            self.assertTrue(link.is_symlink())
            self.assertGreater(target.stat().st_size, 50)
            self.assertEqual(target.stat().st_mode & 0o777, 0o640)

    def test_a_failed_write_leaves_the_old_file_and_the_printed_result(self):
        def small_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

        self.write("old", "old")
        before = self.files()
        for line in [
            *(f"{RUN} {flag}" for flag in RUN_OUTPUTS),
            f"profile d.csv {SHORT} --time-limit 0.1 --coz",
            f"tune d.csv {SHORT} --time-limit 0.1 --save",
            "eval p.txt d.csv --outputs",
        ]:
            done = self.shell(f"{line} old --json", 1, preexec_fn=small_files)
            self.assertIn("old: cannot write: File too large", done.stderr)
            self.assertIn("machine", json.loads(done.stdout))
            self.assertEqual(self.files(), before, line)

    def test_a_stream_is_added_to_in_order(self):
        self.shell(f"{RUN} --model m.json")
        for ending, earlier in [
            ("/dev/stdout >> log", "earlier\n"),
            ("- >> log", "earlier\n"),
            ("/dev/fd/5 5>> log >&5", "earlier\n"),
            ("/dev/stdout > log", ""),
        ]:
            self.write("log", "earlier\n")
            self.shell(f"{RUN} --model {ending}")
            start = earlier + self.read("m.json") + "d.csv ("
            self.assertEqual(self.read("log")[: len(start)], start)
        self.write("log", "earlier\n")
        self.shell(f"{RUN} --history /dev/stderr --report /dev/stderr 2>> log")
        self.assertRegex(self.read("log"), r"^earlier\ngeneration,.*\n(\d,.*\n){4}(?i:<!doctype)")

    def test_a_pipe_receives_one_whole_checkpoint(self):
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen("cat pipe > r.ck", shell=True, cwd=self.folder):
            digest = self.json(*RUN.split(), "--history", "h.csv", "--checkpoint", "pipe")["digest"]
        self.assertEqual(self.json("run", "--resume", "r.ck")["digest"], digest)

    def test_no_file_takes_the_place_of_a_closed_descriptor(self):
        run = f"{RUN} --pick 999 --history h.csv --model m.json"
        for closing, status in [("2>&-", 0), (">&-", 1), ("<&- >&- 2>&-", 1)]:
            self.shell(f"{run} {closing}", status)
            self.assertEqual(len(self.history()), 4)
            self.shell("export m.json")
        self.assert_refused(1, "standard input: cannot read", "run - --history h.csv <&-")

    def test_labels_stay_text_in_a_spreadsheet(self):
        for label, cell in [
            ("=1+1", "'=1+1"),
            ("-2+3", "'-2+3"),
            ("+cmd|x", "'+cmd|x"),
            ("@SUM(A1)", "'@SUM(A1)"),
            ('=HYPERLINK("a","b")', '"\'=HYPERLINK(""a"",""b"")"'),
            ("a;=1+1", '"a;=1+1"'),
            ("-1.5", "-1.5"),
        ]:
            self.table("labels.csv", ["x", "y"], [[1, label], [2, "z"], [3, label], [4, "z"]])
            self.shell("eval p.txt labels.csv --task classify --header on --outputs out.csv")
            self.assertEqual(self.read("out.csv").splitlines()[1], cell)


class InterruptionTest(OutputTest):
    def test_a_kill_leaves_the_old_report_and_a_history_that_a_resumed_run_completes(self):
        self.write("h.csv", "an older and much longer file\n" * 9999)
        self.write("page.html", "old")
        with self.start_endless("--report", "page.html", "--checkpoint", "r.ck") as run:
            run.kill()
        killed = self.history()
        self.assertEqual(self.read("page.html"), "old")
        end = len(killed) + 5
        done = self.shell(f"run --resume r.ck --generations {end} --history h.csv --quiet")
        self.shell(f"{RUN} --generations {end} --history whole.csv")
        resumed = self.history()
        self.assertEqual((resumed[0], done.stderr), (killed[0], ""))
        self.assertEqual([x[2:] for x in resumed], [x[2:] for x in self.history("whole.csv")])
        seconds = [float(line[1]) for line in resumed]
        self.assertEqual(seconds, sorted(seconds))

    def test_resuming_onto_the_history_of_another_run_draws_a_warning(self):
        self.shell(f"{RUN} --checkpoint r.ck")
        self.shell(f"{RUN} --readout off --history h.csv")
        result = self.json("run", "--resume", "r.ck", "--generations", 5, "--history", "h.csv")
        self.assertIn("do not lead to the checkpoint", result["warnings"][0])
        self.assertEqual(len(self.history()), 6)

    def test_hang_ups_and_the_cpu_limit_save_the_run(self):
        for number in (signal.SIGHUP, signal.SIGXCPU):
            (self.folder / "h.csv").unlink(missing_ok=True)
            with self.start_endless(
                *["--model", "m.json", "--checkpoint", "r.ck", "--json"],
                preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
            ) as run:
                while run.poll() is None:
                    run.send_signal(number)
                    time.sleep(0.002)
                result = json.load(run.stdout)
            self.assertEqual(run.returncode, 130)
            self.assertEqual(self.shell("export m.json").stdout, result["best"]["formula"])
            resumed = self.json("run", "--resume", "r.ck", "--generations", 0)
            self.assertEqual(resumed["digest"], result["digest"])

    def test_under_nohup_a_hang_up_changes_nothing(self):
        with self.start_endless(
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
        ) as run:
            run.send_signal(signal.SIGHUP)
            self.await_generation(run, self.read("h.csv").count("\n") + 50)
            run.kill()


class PathTest(OutputTest):
    def test_a_path_need_not_be_utf_8(self):
        name = os.fsdecode(b"caf\xe9.csv")
        self.write(name, DATA)
        self.write(
            name + ".json", '{"format":"lineal-config","version":1,"machine":{},"settings":{}}'
        )
        flags = f"--test {name} --config {name}.json --report page.html --checkpoint {name}.ck"
        first = json.loads(self.shell(f"run {name} {SHORT} {flags} --json").stdout)
        self.assertIn("caf?.csv.json: it was tuned", first["warnings"][0])
        self.assertIn("caf", self.read("page.html"))
        for line in (f"run --resume {name}.ck --json", first["command"].removeprefix("lineal ")):
            again = json.loads(self.shell(line).stdout)
            self.assertEqual((again["digest"], again["test"]), (first["digest"], first["test"]))
        self.assert_refused(2, "checkpoint's data", f"run --resume {name}.ck --model {name}")

    def test_a_path_that_looks_like_a_flag_is_replayed(self):
        self.write("-d.csv", DATA)
        first = json.loads(self.shell(f"run {SHORT} --json -- -d.csv").stdout)
        again = json.loads(self.lineal(*shlex.split(first["command"])[1:]).stdout)
        self.assertEqual(again["digest"], first["digest"])

"""Whatever the system refuses, a command ends in its usual result or a clear error.

LINEAL_FAULT_SPACING=1 fails every allocation in turn, where the default tries one in 11.
"""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from harness import LINEAL, CommandTest

RUN = ["run", "data.csv", "--population", "8", "--generations", "2", "--threads", "2"]


class FaultTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("data.csv", "x,kind,y\n1,a,1.5\n2,b,4\n,a,9\n4,a,16\n")
        self.expected = self.json(*RUN, "--model", "model.json", "--checkpoint", "run")

    def execute(self, arguments, environment=None, **options):
        options = {"stdout": subprocess.PIPE, "cwd": self.folder, "executable": LINEAL} | options
        return subprocess.run(
            ["lineal", *arguments],
            env=os.environ | (environment or {}),
            stderr=subprocess.PIPE,
            encoding="utf-8",
            timeout=60,
            check=False,
            **options,
        )

    def faults(self, **faults):
        return {"LD_PRELOAD": self.interposer("faults")} | {k: str(v) for k, v in faults.items()}

    def assert_survives_each_allocation(self, arguments, result_of):
        def attempt(number):
            folder = self.folder / str(number)
            folder.mkdir()
            for name in ("data.csv", "model.json", "run"):
                shutil.copy(self.folder / name, folder)
            done = self.execute(arguments, self.faults(FAIL_ALLOCATION=number), cwd=folder)
            files = {path.name: path.read_bytes() for path in folder.iterdir()}
            shutil.rmtree(folder)
            return done, files, re.search(r"allocations (\d+) live (-?\d+)", done.stderr)

        usual, usual_files, counts = attempt(0)
        self.assertEqual(usual.returncode, 0, usual.stderr)
        numbers = range(1, int(counts[1]) + 1, int(os.environ.get("LINEAL_FAULT_SPACING", "11")))
        failures, faults = 0, []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for number, (done, files, found) in zip(
                numbers, pool.map(attempt, numbers), strict=True
            ):
                failures += done.returncode != 0
                if done.returncode == 0:
                    sound = result_of(done.stdout) == result_of(usual.stdout)
                else:
                    sound = done.returncode == 1 and re.search("memory|start thread", done.stderr)
                if not sound or files != usual_files or int(found[2]) > int(counts[2]) + 2:
                    faults.append((number, done.returncode, done.stderr))
        self.assertFalse(faults, "\n".join(map(str, faults)))
        self.assertGreater(failures, len(numbers) / 3)

    def test_each_allocation_of_a_run_may_fail(self):
        arguments = ["run", "../data.csv", *RUN[2:], "--model", "model.json", "--checkpoint", "run"]
        arguments.append("--json")
        keys = ("digest", "best", "front", "train", "data")
        self.assert_survives_each_allocation(
            arguments, lambda text: [json.loads(text)[k] for k in keys]
        )

    def test_each_allocation_of_a_resumed_run_may_fail(self):
        arguments = ["run", "--resume", "run", "--generations", "3", "--threads", "1"]
        self.assert_survives_each_allocation(arguments, lambda text: text.split("Digest")[1])

    def test_each_allocation_of_predict_export_and_eval_may_fail(self):
        self.assert_survives_each_allocation(["predict", "model.json", "data.csv"], str)
        self.assert_survives_each_allocation(["export", "model.json", "--to", "python"], str)
        self.write("programs", "r[1] = f1 * f1")
        self.assert_survives_each_allocation(
            ["eval", "../programs", "data.csv"], lambda text: text.split()[-1]
        )

    def test_a_refused_thread_is_a_clear_error(self):
        done = self.execute([*RUN, "--threads", "4"], self.faults(FAIL_THREAD=2))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "cannot start thread 3 of 4.*--threads")

    def test_a_profile_goes_without_refused_counters(self):
        refusing = self.faults(REFUSE_EVENTS=1) | self.cpu_clock("faults")
        profile = self.json("profile", *RUN[1:], "--time-limit", 0.3, **refusing)
        self.assertEqual(profile["digest"], self.expected["digest"])
        self.assertTrue(all(counter["unavailable"] for counter in profile["counters"]["events"]))

    def test_a_full_disk_leaves_the_old_files_and_the_printed_result(self):
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        arguments = [*RUN, "--seed", "2", "--model", "model.json", "--checkpoint", "run"]
        for options in (
            {"environment": self.faults(FAIL_SYNC=1)},
            {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))},
        ):
            done = self.execute(arguments, **options)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, r"(?s)run: cannot write.*model.json: cannot write")
            self.assertIn("Formula", done.stdout)
            self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_a_kill_within_a_checkpoint_leaves_the_one_before(self):
        arguments = [*RUN, "--generations", "5", "--checkpoint", "run"]
        self.assertEqual(
            self.execute(arguments, self.faults(KILL_AT_SYNC=1)).returncode, -signal.SIGKILL
        )
        resumed = self.json("run", "--resume", "run", "--generations", 7)
        self.assertEqual(resumed["digest"], self.json(*RUN, "--generations", 7)["digest"])

    def test_a_closed_pipe_is_an_error_that_costs_no_model(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = self.execute([*RUN, "--model", "new.json"], stdout=writer)
        os.close(writer)
        self.assertEqual((done.returncode, self.read("new.json")), (1, self.read("model.json")))
        self.assertIn("cannot write the output", done.stderr)

    def test_the_cache_budget_and_the_checks_respect_ulimit(self):
        cached = ["run", "--random", "4096x3", "--preset", "thesis", "--cache", "50"]
        cached += ["--generations", "1", "--threads", "1"]
        free = self.json(*cached)
        for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
            confined = {"preexec_fn": lambda kind=kind: resource.setrlimit(kind, (200 << 20,) * 2)}
            done = self.execute([*cached, "--json"], **confined)
            self.assertEqual(done.returncode, 0, done.stderr)
            result = json.loads(done.stdout)
            self.assertEqual(result["digest"], free["digest"])
            self.assertLessEqual(int(result["settings"]["cache_memory"].removesuffix("M")), 25)
            for large in (["--random", "9000000x9"], ["--population", "999999"]):
                self.assertIn("and there are 0.2", self.execute(["run", *large], **confined).stderr)

    def test_it_runs_unprivileged_on_one_cpu_and_under_a_memory_cap(self):
        self.folder.chmod(0o755)
        confined = {
            "executable": shutil.copy(LINEAL, self.folder),
            "user": None if os.getuid() else 65534,
        }
        for mebibytes in (24, 48, 96, 1024):

            def confine(cap=mebibytes << 20):
                os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
                resource.setrlimit(resource.RLIMIT_AS, (cap, cap))

            done = self.execute([*RUN[:-2], "--json"], preexec_fn=confine, **confined)
            if done.returncode:
                self.assertEqual(
                    (done.returncode, "memory" in done.stderr, mebibytes < 1024), (1, True, True)
                )
            else:
                result = json.loads(done.stdout)
                self.assertEqual(
                    (result["digest"], result["settings"]["threads"]), (self.expected["digest"], 1)
                )

"""Islands under mpirun, on this machine's ranks."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

from harness import LINEAL, CommandTest

WORKLOAD = ["--random", "100x4", "--population", 30, "--islands", 4, "--migration", 3]
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
}


class MpiTest(CommandTest):
    def launch(self, ranks, *arguments, binding="none"):
        mpirun = self.program("mpirun")
        self.program(f"{LINEAL}-mpi")
        command = [mpirun, "-n", ranks, "--bind-to", binding, LINEAL, "run", "--json", *arguments]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(
            [*map(str, command)], cwd=self.folder, env=os.environ | OPEN_MPI, **options
        )

    def ranked(self, ranks, *arguments, **options):
        with self.launch(ranks, *arguments, **options) as job:
            output, errors = job.communicate(timeout=120)
        self.assertEqual(job.returncode, 0, errors)
        return json.loads(output)

    def assert_same_result(self, found, expected):
        for key in ("digest", "best", "front", "train"):
            self.assertEqual(found[key], expected[key], key)

    def test_ranks_stop_together_at_a_loss_and_share_a_guess(self):
        workload = [*WORKLOAD, "--stop-at", 0.01, "--guess", "2*f1*f2"]
        expected = self.json("run", *workload)
        self.assertLess(expected["generations"], 100)
        self.assert_same_result(self.ranked(2, *workload), expected)

    def test_one_two_and_four_ranks_give_one_result(self):
        workload = [*WORKLOAD, "--generations", 10]
        expected = self.json("run", *workload)
        cpus = len(os.sched_getaffinity(0))
        for ranks in (1, 2, 4):
            found = self.ranked(ranks, *workload, "--model", "model.json", "--history", "h.csv")
            self.assert_same_result(found, expected)
            self.assertEqual(found["ranks"], ranks)
            self.assertLessEqual(found["settings"]["threads"], max(cpus // ranks, 1))
            self.assertGreater(found["phases"]["migrate"], 0)
            self.assertEqual(len(self.read("h.csv").splitlines()), 12)
        self.assertEqual(self.ranked(1, *workload, binding="hwthread")["settings"]["threads"], 1)

    def test_a_job_that_lost_a_rank_resumes_on_other_ranks(self):
        path = self.folder / "run"
        with self.launch(2, *WORKLOAD, "--generations", "unlimited", "--checkpoint", path) as job:
            while job.poll() is None and not (path.exists() and path.stat().st_size):
                time.sleep(0.01)
            tasks = Path(f"/proc/{job.pid}/task").iterdir()
            children = [pid for task in tasks for pid in (task / "children").read_text().split()]
            os.kill(int(children[-1]), signal.SIGKILL)
            job.communicate(timeout=120)
        self.assertNotEqual(job.returncode, 0)
        resumed = self.ranked(3, "--resume", "run", "--time-limit", 0.1, "--checkpoint", "run")
        expected = self.json("run", *WORKLOAD, "--generations", resumed["generations"] + 2)
        self.assert_same_result(
            self.json("run", "--resume", "run", "--generations", expected["generations"]), expected
        )

    def test_a_job_keeps_its_model_as_it_goes_and_stops_cleanly_on_a_signal(self):
        path = self.folder / "model.json"
        with self.launch(2, *WORKLOAD, "--generations", "unlimited", "--model", path) as job:
            while job.poll() is None and not (path.exists() and path.stat().st_size):
                time.sleep(0.01)
            self.assertTrue(self.json("export", path)["text"])
            job.send_signal(signal.SIGUSR1)
            found = json.loads(job.communicate(timeout=120)[0])
        expected = self.json("run", *WORKLOAD, "--generations", found["generations"])
        self.assert_same_result(found, expected)

    def started_by(self, launcher, program):
        command = [*launcher, self.program(program), "run", "--json", *WORKLOAD, "--generations", 4]
        return subprocess.run(
            [*map(str, command)],
            env=os.environ | OPEN_MPI,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def test_mpich_gives_the_same_result(self):
        done = self.started_by([self.program("mpirun.mpich"), "-n", 2], f"{LINEAL}-mpich")
        found = json.loads(done.stdout)
        self.assertEqual(found["ranks"], 2)
        self.assert_same_result(found, self.json("run", *WORKLOAD, "--generations", 4))

    def test_the_launcher_of_another_mpi_is_refused(self):
        self.program(f"{LINEAL}-mpi")
        for launcher, program, library in (
            ("mpirun.mpich", LINEAL, "Open MPI"),
            ("mpirun.openmpi", f"{LINEAL}-mpich", "MPICH"),
        ):
            done = self.started_by([self.program(launcher), "-n", 2], program)
            self.assertIn(f"use the mpirun of {library}", done.stderr)
            self.assertEqual((done.returncode, done.stdout), (2, ""))

    def test_a_rank_with_no_count_is_alone_if_first_and_refused_if_not(self):
        alone = self.started_by(["env", "PMIX_RANK=0"], LINEAL)
        self.assertEqual(json.loads(alone.stdout)["ranks"], 1)
        self.assertIn("start lineal-mpi", self.started_by(["env", "PMIX_RANK=1"], LINEAL).stderr)

    def test_more_ranks_than_islands_are_refused(self):
        with self.launch(3, "--islands", 2) as job:
            errors = job.communicate(timeout=120)[1]
        self.assertIn("3 ranks need as many islands", errors)
        self.assertNotIn("MPI_ABORT", errors)
        self.assertEqual(job.returncode, 2)

    def test_a_failure_on_one_rank_ends_the_job(self):
        with self.launch(2, *WORKLOAD, "--generations", 3, "--history", "no/such.csv") as job:
            self.assertIn("no/such.csv", job.communicate(timeout=120)[1])
        self.assertNotEqual(job.returncode, 0)

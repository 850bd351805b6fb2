"""--checkpoint and --resume."""

import json
import signal
import subprocess
import time

from harness import LINEAL, CommandTest

ROWS = [[i % 13, i % 7, "ab"[i % 2], (i % 13) ** 1.5 * (i % 7) + i % 5] for i in range(120)]
WORKLOAD = ["data.csv", "--population", 40, "--holdout", 0.2, "--seed", 5]


class CheckpointTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.table("data.csv", ["a", "b", "kind", "y"], ROWS)

    def assert_same_result(self, found, expected):
        for key in ("digest", "generations", "best", "front", "train", "test"):
            self.assertEqual(found[key], expected[key], key)

    def test_a_resumed_run_ends_as_the_uninterrupted_one(self):
        for search in ([], ["--preset", "thesis"], ["--target", "kind", "--loss", "balanced"]):
            whole = self.json("run", *WORKLOAD, *search, "--generations", 20)
            self.lineal("run", *WORKLOAD, *search, "--generations", 0, "--checkpoint", "run")
            again = ["run", "--resume", "run", "--checkpoint", "run"]
            self.lineal(*again, "--generations", 7, "--threads", 3, "--cache", 2)
            self.assert_same_result(
                self.json(*again, *WORKLOAD, "--generations", 20, "--threads", 1), whole
            )
            self.assert_same_result(self.json(*again, "--backend", "scalar"), whole)

    def start_endless(self, *flags):
        endless = [*WORKLOAD, "--generations", "unlimited", "--checkpoint", "run", *flags]
        run = subprocess.Popen(
            [LINEAL, "run", *map(str, endless)], stdout=subprocess.PIPE, cwd=self.folder
        )
        path = self.folder / "run"
        while run.poll() is None and not (path.exists() and path.stat().st_size):
            time.sleep(0.01)
        return run

    def test_a_signal_saves_the_model_and_the_run(self):
        with self.start_endless("--model", "model.json", "--json") as run:
            run.send_signal(signal.SIGTERM)
            stopped = json.load(run.stdout)
        self.assertEqual(run.returncode, 130)
        self.assertEqual(self.lineal("export", "model.json").stdout, stopped["best"]["formula"])
        later = ["--generations", stopped["generations"] + 3]
        self.assert_same_result(
            self.json("run", "--resume", "run", *later), self.json("run", *WORKLOAD, *later)
        )

    def test_a_killed_run_resumes_from_its_last_checkpoint(self):
        with self.start_endless() as run:
            run.kill()
        resumed = self.json("run", "--resume", "run", "--time-limit", 0.05)
        self.assert_same_result(
            resumed, self.json("run", *WORKLOAD, "--generations", resumed["generations"])
        )

    def test_studies_start_from_the_checkpoint(self):
        self.lineal("run", *WORKLOAD, "--generations", 30, "--checkpoint", "run")
        profile = self.json("profile", "--resume", "run", "--time-limit", 0.5, **self.cpu_clock())
        self.assertGreater(profile["generations"], 30)
        expected = self.json("run", *WORKLOAD, "--generations", profile["generations"])
        self.assertEqual(profile["digest"], expected["digest"])
        self.assertIn(
            "generations 31 to", self.lineal("tune", "--resume", "run", "--time-limit", 1).stdout
        )
        self.refused(2, "no generation left", "profile", "--resume", "run", "--generations", 30)

    def test_other_data_settings_or_damage_are_refused(self):
        self.lineal("run", *WORKLOAD, "--generations", 2, "--checkpoint", "run")
        self.refused(2, "made with --population 40", "run", "--resume", "run", "--population", 41)
        self.table("other.csv", ["a", "b", "kind", "y"], ROWS[:-1] + [[1, 1, "a", 1]] * 9)
        self.refused(1, "other rows", "run", "other.csv", "--resume", "run")
        whole = (self.folder / "run").read_bytes()
        for damaged, cause in [
            (whole[:-1], "checksum"),
            (whole[:100], "checksum"),
            (whole[:-40] + bytes([whole[-40] ^ 1]) + whole[-39:], "checksum"),
            (whole.replace(b'"version":2', b'"version":3'), "later Lineal"),
            (b"a,b\n1,2\n", "not a checkpoint"),
            (b"", "empty"),
        ]:
            (self.folder / "bad").write_bytes(damaged)
            self.refused(1, cause, "run", "--resume", "bad")

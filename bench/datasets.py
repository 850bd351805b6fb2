"""The public tables that the benchmarks use, split as scikit-learn's train_test_split does with
test_size=0.25 and random_state=0."""

import gzip
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Dataset:
    name: str
    file: str
    task: str
    lines_above: int = 1

    def split(self, source: Path, folder: Path) -> tuple[Path, Path]:
        """Writes the training and the test rows, each under the lines that stood above them."""
        path = source / self.file
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        lines = [line for line in text.decode().splitlines() if line.strip()]
        above, rows = lines[: self.lines_above], lines[self.lines_above :]
        order = np.random.RandomState(0).permutation(len(rows))
        held = math.ceil(len(rows) / 4)
        paths = folder / f"{self.name}-train.txt", folder / f"{self.name}-test.txt"
        for path, part in zip(paths, (order[held:], order[:held]), strict=True):
            path.write_text("\n".join(above + [rows[i] for i in part]) + "\n")
        return paths


DATASETS = [
    Dataset("concrete", "Concrete.csv", "regress"),
    Dataset("airfoil", "airfoil_self_noise.dat", "regress"),
    Dataset("yacht", "yacht_hydrodynamics.data", "regress", 2),
    Dataset("poly-10", "Poly-10.csv", "regress"),
    Dataset("wine", "winequality-red.csv", "regress"),
    Dataset("cpu_act", "srbench/197_cpu_act.tsv.gz", "regress"),
    Dataset("ionosphere", "ionosphere.csv", "classify", 0),
    Dataset("digits", "digits.csv", "classify", 0),
]

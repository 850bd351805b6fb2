"""What Python adds to a fit of about five seconds, over the command on the same table."""

import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from lineal import LinealRegressor
from lineal._library import COMMAND


def main() -> None:
    draw = np.random.default_rng(1)
    X = draw.uniform(0, 1, (2000, 8))
    y = np.sin(3 * X[:, 0] * X[:, 1]) + X[:, 2] ** 2 + draw.normal(0, 0.05, len(X))
    generations = LinealRegressor(time_limit=5, random_state=1).fit(X, y).n_generations_
    estimator = LinealRegressor(generations=generations, random_state=1)
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.csv"
        np.savetxt(table, np.column_stack([X, y]), delimiter=",")
        for _ in range(5):
            start = time.perf_counter()
            text = subprocess.check_output(
                [COMMAND, "run", table, f"--generations={generations}", "--quiet"], encoding="utf-8"
            )
            middle = time.perf_counter()
            if estimator.fit(X, y).digest_ not in text:
                raise SystemExit("the digests differ")
            ratios.append((time.perf_counter() - middle) / (middle - start))
    print(
        f"fit takes {median(ratios):.3f}x [{min(ratios):.3f}, {max(ratios):.3f}] the command's time"
    )


if __name__ == "__main__":
    main()

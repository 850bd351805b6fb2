"""Jobs side by side, with default settings against the best placement by hand.

processes  two one-thread runs at once, against the same bound to a CPU each
folds      cross_val_score(n_jobs=2) with default estimators, against other shares of the CPUs"""

import argparse
import os
import random
import subprocess
import time
import warnings
from collections.abc import Callable
from functools import partial
from statistics import median

from sklearn.datasets import make_friedman1
from sklearn.model_selection import cross_val_score

from lineal import LinealRegressor
from lineal._library import COMMAND

CPUS = sorted(os.sched_getaffinity(0))


def processes(by_hand: bool) -> None:
    run = [str(COMMAND), "run", "--threads", "1", "--generations", "40", "--quiet"]
    starts = [["taskset", "-c", str(cpu)] if by_hand else [] for cpu in (CPUS[0], CPUS[-1])]
    jobs = [subprocess.Popen(start + run, stdout=subprocess.DEVNULL) for start in starts]
    if any([job.wait() for job in jobs]):
        raise RuntimeError("a run failed")


def folds(jobs: int, **threads: int) -> None:
    X, y = make_friedman1(1000, noise=1, random_state=0)
    estimator = LinealRegressor(generations=100, random_state=0, **threads)
    cross_val_score(estimator, X, y, cv=4, n_jobs=jobs)


def race(sides: dict[str, Callable[[], None]], rounds: int) -> None:
    """Prints the time of the first side over that of each other. One round warms them up."""
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(rounds + 1):
        for name in random.sample([*sides], len(sides)):
            start = time.perf_counter()
            sides[name]()
            seconds[name].append(time.perf_counter() - start)
    first, *others = sides
    for name in others:
        ratios = [a / b for a, b in zip(seconds[first][1:], seconds[name][1:], strict=True)]
        print(f"{first} / {name}: {median(ratios):.3f} [{min(ratios):.2f}, {max(ratios):.2f}]")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=15)
    os.environ["PYTHONWARNINGS"] = "ignore"  # of rows outside a fold's range, in joblib's workers
    warnings.simplefilter("ignore")
    rounds = parser.parse_args().rounds
    race({"two processes": partial(processes, False), "taskset": partial(processes, True)}, rounds)
    sides: dict[str, Callable[[], None]] = {
        "two jobs by default": partial(folds, 2),
        "two jobs of half the CPUs": partial(folds, 2, n_jobs=max(len(CPUS) // 2, 1)),
        "one job of all CPUs": partial(folds, 1),
    }
    race(sides, rounds)


if __name__ == "__main__":
    main()

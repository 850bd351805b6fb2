"""Whole searches at equal wall time and threads, beside pyoperon and gplearn."""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import gplearn.genetic
import numpy as np
import pandas as pd
import pyoperon.sklearn

from datasets import DATASETS
from lineal import LinealRegressor

# Each is the function, the variables, their range and the training rows.
NGUYEN: list[tuple[Callable[..., Any], int, tuple[float, float], int]] = [
    *((lambda x, n=n: sum(x**k for k in range(1, n + 1)), 1, (-1, 1), 20) for n in range(3, 7)),
    (lambda x: np.sin(x**2) * np.cos(x) - 1, 1, (-1, 1), 20),
    (lambda x: np.sin(x) + np.sin(x + x**2), 1, (-1, 1), 20),
    (lambda x: np.log(x + 1) + np.log(x**2 + 1), 1, (0, 2), 20),
    (np.sqrt, 1, (0, 4), 20),
    (lambda x, y: np.sin(x) + np.sin(y**2), 2, (0, 1), 20),
    (lambda x, y: 2 * np.sin(x) * np.cos(y), 2, (0, 1), 20),
    (lambda x, y: x**y, 2, (0, 1), 20),
    (lambda x, y: x**4 - x**3 + y**2 / 2 - y, 2, (0, 1), 20),
]
Search = Callable[[Any, Any, int, int, int], Any]


def by_lineal(X: Any, y: Any, seconds: int, threads: int, seed: int) -> Any:
    limits = {"time_limit": seconds, "stop_at": "exact"}
    return LinealRegressor(**limits, n_jobs=threads, random_state=seed).fit(X, y)


# All that the laws use, and Lineal's other functions.
OPERON_SYMBOLS = (
    "add,sub,mul,div,aq,fmin,fmax,pow,square,sqrt,exp,log,sin,cos,tanh,asin,constant,variable"
)

# A model of 20 terms has up to 200 operators, and a tree has at most a leaf for each, and one more.
OPERON_LENGTH = 401


def by_operon(X: Any, y: Any, seconds: int, threads: int, seed: int) -> Any:
    """Its constants are optimised, and it picks from its front by the Bayesian criterion."""
    return pyoperon.sklearn.SymbolicRegressor(
        allowed_symbols=OPERON_SYMBOLS,
        optimizer_iterations=5,
        objectives=["r2", "length"],
        max_length=OPERON_LENGTH,
        max_depth=OPERON_LENGTH,
        model_selection_criterion="bayesian_information_criterion",
        epsilon=1e-9,
        max_time=seconds,
        generations=10**9,
        max_evaluations=10**15,
        n_threads=threads,
        random_state=seed,
    ).fit(X, y)


def by_gplearn(X: Any, y: Any, seconds: int, threads: int, seed: int) -> Any:
    """It has no time limit, so it goes on a generation at a time."""
    functions = ("add", "sub", "mul", "div", "sqrt", "log", "sin", "cos")
    model = gplearn.genetic.SymbolicRegressor(
        generations=1, function_set=functions, warm_start=True, n_jobs=threads, random_state=seed
    )
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        model.fit(X, y).generations += 1
    return model


SEARCHES: dict[str, Search] = {
    "lineal": by_lineal,
    "operon": by_operon,
    "gplearn": by_gplearn,
}


def r_squared(model: Any, X: Any, y: Any) -> float:
    score = 1 - np.mean((model.predict(X) - y) ** 2) / np.var(y)
    return float(score) if np.isfinite(score) else -np.inf


def load(path: Path, lines_above: int) -> tuple[Any, Any]:
    values = pd.read_csv(
        path, sep=r"[,;]|\s+", engine="python", header=None, skiprows=lines_above
    ).to_numpy(float)
    return np.asfortranarray(values[:, :-1]), values[:, -1]


def real_tables(options: argparse.Namespace) -> None:
    print(f"Median test R2: {options.seeds} seeds, {options.seconds} s, {options.threads} threads")
    print(f"{'':10}" + "".join(f"{name:>12}" for name in options.tools))
    for dataset in (dataset for dataset in DATASETS if dataset.task == "regress"):
        with tempfile.TemporaryDirectory() as folder:
            train, test = (
                load(path, dataset.lines_above)
                for path in dataset.split(options.tables, Path(folder))
            )
        scores = [
            [
                r_squared(SEARCHES[name](*train, options.seconds, options.threads, seed), *test)
                for name in options.tools
            ]
            for seed in range(1, options.seeds + 1)
        ]
        print(
            f"{dataset.name:10}" + "".join(f"{median(x):12.6f}" for x in zip(*scores, strict=True)),
            flush=True,
        )


def nguyen(options: argparse.Namespace) -> None:
    """An approximation fails outside the training range, so recovery is judged on twice that."""
    print(f"Of {options.seeds} runs of {options.seconds} s, with R2 0.999999 on twice the range")
    print(f"{'':10}" + "".join(f"{name:>12}" for name in options.tools))
    for number, (function, variables, bounds, rows) in enumerate(NGUYEN, 1):
        counts = dict.fromkeys(options.tools, 0)
        for seed in range(1, options.seeds + 1):
            draw = np.random.default_rng(seed)
            X = draw.uniform(*bounds, (rows, variables))
            wide = 2 * draw.uniform(*bounds, (1000, variables))
            for name in options.tools:
                model = SEARCHES[name](X, function(*X.T), options.seconds, options.threads, seed)
                counts[name] += r_squared(model, wide, function(*wide.T)) >= 0.999999
        print(
            f"Nguyen-{number:<3}" + "".join(f"{count:12}" for count in counts.values()), flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="?", help="a folder; without it, Nguyen-1 to 12")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--tools", nargs="+", choices=SEARCHES, default=[*SEARCHES])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    (real_tables if options.tables else nguyen)(options)


if __name__ == "__main__":
    main()

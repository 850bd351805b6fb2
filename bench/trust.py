"""Whether the run with no flags can be trusted: on small tables, between rows, and on classes.

lines    noisy linear tables of 15 to 60 rows, beside least squares
noise    tables whose target has nothing to do with their features
sweep    each feature swept across its range from training rows, on every regression table
classes  accuracy beside logistic regression on standardised columns"""

import argparse
import itertools
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from datasets import DATASETS
from lineal import LinealClassifier, LinealRegressor
from searches import load

SEEDS = range(1, 6)


def each(function: Any, arguments: Any) -> list[Any]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, arguments))


def fit(X: Any, y: Any, seed: int) -> Any:
    return LinealRegressor(random_state=seed, n_jobs=1).fit(X, y)


def lines(_: Path) -> None:
    def gap(case: tuple[int, int, float, int]) -> float:
        rows, features, explained, seed = case
        draw = np.random.default_rng([rows, features, int(100 * explained), seed])
        X = draw.uniform(0, 10, (rows + 2000, features))
        y = X @ draw.normal(size=features)
        y += 5 + draw.normal(0, y.std() * np.sqrt(1 / explained - 1), len(y))
        models = LinearRegression().fit(X[:rows], y[:rows]), fit(X[:rows], y[:rows], seed)
        theirs, own = (model.score(X[rows:], y[rows:]) for model in models)
        return float(theirs - own)

    print("Test R2 below that of least squares, for 1 to 5 features and true R2 of 0.6 to 0.95")
    for rows in (15, 20, 30, 40, 60):
        gaps = each(gap, itertools.product([rows], (1, 2, 3, 5), (0.6, 0.8, 0.95), (1, 2)))
        print(f"{rows} rows, {len(gaps)} tables: median {median(gaps):.3f}, worst {max(gaps):.3f}")


def noise(_: Path) -> None:
    def is_constant(case: tuple[int, int, int]) -> bool:
        rows, features, seed = case
        draw = np.random.default_rng(case)
        X = draw.uniform(0, 10, (rows, features))
        return bool(np.ptp(fit(X, draw.normal(size=rows), seed).predict(X)) == 0)

    for rows in (8, 15, 30, 60, 200):
        constant = each(is_constant, itertools.product([rows], (1, 2, 3, 8), SEEDS))
        print(f"{rows} rows of noise: a constant in {sum(constant)} of {len(constant)} tables")


def regression_tables(tables: Path) -> dict[str, tuple[Any, Any]]:
    found = {
        dataset.name: load(tables / dataset.file, dataset.lines_above)
        for dataset in DATASETS
        if dataset.task == "regress" and "/" not in dataset.file
    }
    for path in sorted(tables.glob("srbench/*.tsv.gz")):
        found[path.name.split(".")[0]] = load(path, 1)
    return found


def furthest(case: tuple[Any, Any, int]) -> float:
    """From 20 rows, in 2,001 steps. In widths of the targets' range."""
    X, y, seed = case
    model, most = fit(X, y, seed), 0.0
    starts = X[np.random.default_rng(seed).choice(len(X), 20)]
    for feature, column in enumerate(X.T):
        swept = np.repeat(starts, 2001, axis=0)
        swept[:, feature] = np.tile(np.linspace(column.min(), column.max(), 2001), len(starts))
        values = np.nan_to_num(model.predict(swept), nan=np.inf)
        most = max(most, values.max() - y.max(), y.min() - values.min())
    return float(most / np.ptp(y))


def sweep(tables: Path) -> None:
    print("The furthest prediction outside the targets' range, in its widths, over five seeds")
    for name, (X, y) in regression_tables(tables).items():
        print(f"{name:32}{max(each(furthest, [(X, y, seed) for seed in SEEDS])):6.2f}", flush=True)


def accuracies(case: tuple[Any, Any, int]) -> tuple[float, float]:
    X, y, seed = case
    train, test, known, truth = train_test_split(X, y, test_size=0.25, random_state=seed - 1)
    own = LinealClassifier(random_state=seed, n_jobs=1).fit(train, known).score(test, truth)
    numbers = pd.get_dummies(X)
    logistic = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=5000))
    return own, logistic.fit(numbers.loc[train.index], known).score(numbers.loc[test.index], truth)


def classes(tables: Path) -> None:
    frames = {
        "ionosphere": (pd.read_csv(tables / "ionosphere.csv", header=None), 34),
        "digits": (pd.read_csv(tables / "digits.csv", header=None), 64),
        "penguins": (pd.read_csv(tables / "penguins.csv"), "species"),
        "wine": (load_wine(as_frame=True).frame, "target"),
        "breast cancer": (load_breast_cancer(as_frame=True).frame, "target"),
    }
    print(f"{'median of five splits':24}{'Lineal':>8}{'logistic':>10}")
    for name, (X, target) in frames.items():
        y = X.pop(target)
        scores = each(accuracies, [(X, y, seed) for seed in SEEDS])
        own, logistic = map(median, zip(*scores, strict=True))
        print(f"{name:24}{own:8.4f}{logistic:10.4f}", flush=True)


def main() -> None:
    checks = {check.__name__: check for check in (lines, noise, sweep, classes)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", type=Path, help="the folder of public tables")
    parser.add_argument("--only", nargs="+", choices=checks, default=[*checks])
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in options.only:
        checks[name](options.tables)


if __name__ == "__main__":
    main()

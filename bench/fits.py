"""`lineal.fit` against what is known: NIST's certified fits, the coverage of its intervals on
simulated tables, and its speed on many groups beside a loop over SciPy's curve_fit."""

import argparse
import csv
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from scipy.optimize import curve_fit

import lineal

FUNCTIONS = {name: getattr(np, name) for name in ("exp", "log", "sqrt", "sin", "cos", "pi")}
FUNCTIONS |= {"atan": np.arctan, "arctan": np.arctan}
TABLES = 1000


def pairs(text: str) -> dict[str, float]:
    return {name: float(value) for name, value in (each.split("=") for each in text.split(","))}


def digits(found: dict[str, float], certified: dict[str, float]) -> float:
    """Of the parameter that agrees least."""
    error = np.max([abs(found[name] / value - 1) for name, value in certified.items()])
    return float(np.clip(-np.log10(error + 1e-11), 0, 11)) if np.isfinite(error) else 0


def function_of(formula: str, names: list[str]) -> Callable[..., Any]:
    code = compile(formula.replace("^", "**"), "formula", "eval")
    return lambda X, *values: eval(code, FUNCTIONS, X | dict(zip(names, values, strict=True)))


def by_scipy(formula: str, X: Any, y: Any, start: dict[str, float]) -> tuple[Any, Any, float]:
    """With its defaults, but for a higher limit of evaluations."""
    function = function_of(formula, [*start])
    try:
        values, covariance = curve_fit(
            lambda _, *values: function(X, *values), y, y, [*start.values()], maxfev=100_000
        )
    except RuntimeError:
        return dict.fromkeys(start, np.nan), dict.fromkeys(start, np.nan), np.nan
    errors = np.sqrt(np.diag(covariance))
    rss = float(np.sum((y - function(X, *values)) ** 2))
    return dict(zip(start, values, strict=True)), dict(zip(start, errors, strict=True)), rss


def by_lineal(formula: str, X: Any, y: Any, start: dict[str, float]) -> tuple[Any, Any, float]:
    fit = lineal.fit(formula, X, y, start=start)
    return fit.parameters, fit.standard_errors, fit.rss


def nist(options: argparse.Namespace) -> None:
    """Without a start, terms may come out in another order, so the sum of squares is compared."""
    print("Digits of the values/errors; with no start, whether the certified sum was reached")
    print(
        f"{'':10}{'Lineal far':>12}{'near':>12}{'none':>6}{'SciPy far':>12}{'near':>12}{'ones':>6}"
    )
    met = np.zeros((2, 3), int)
    with (options.nist / "problems.csv").open(newline="") as file:
        problems = list(csv.DictReader(file))
    for problem in problems:
        table = np.genfromtxt(options.nist / f"{problem['name']}.csv", delimiter=",", names=True)
        *X, (_, y) = ((name, table[name]) for name in table.dtype.names)
        certified, errors = pairs(problem["certified"]), pairs(problem["standard_errors"])
        exact, cells = float(problem["rss"]) < 1e-20, ""
        for row, (tool, none) in enumerate([(by_lineal, {}), (by_scipy, dict.fromkeys(errors, 1))]):
            for column, start in enumerate(("far_start", "near_start")):
                values, found, _ = tool(problem["formula"], dict(X), y, pairs(problem[start]))
                agreed = digits(values, certified), digits(found, errors)
                met[row, column] += agreed[0] >= 6 and agreed[1] >= (2 if exact else 4)
                cells += f"{f'{agreed[0]:.1f}/{agreed[1]:.1f}':>12}"
            rss = tool(problem["formula"], dict(X), y, none)[2]
            reached = abs(rss / float(problem["rss"]) - 1) < (0.1 if exact else 1e-6)
            met[row, 2] += reached
            cells += f"{'yes' if reached else 'no':>6}"
        print(f"{problem['name']:10}{cells}")
    print(f"{f'met of {len(problems)}':10}" + "".join(f"{a:12}{b:12}{c:6}" for a, b, c in met))


def coverage(_: argparse.Namespace) -> None:
    """Each table has 20 rows, and one more that is predicted."""
    print(f"Percent of {TABLES} tables in which the 95% interval held the truth")
    random = np.random.default_rng(1)
    for formula, truth, noise in [
        ("A*x^p", {"A": 3, "p": 0.55}, 0.3),
        ("A*exp(-k*x) + c", {"A": 5, "k": 0.4, "c": 1}, 0.1),
        ("V*x/(K + x)", {"V": 10, "K": 2}, 0.3),
    ]:
        for with_bars in (False, True):
            held = np.zeros(len(truth) + 1)
            for _table in range(TABLES):
                x = random.uniform(0.5, 10, 21)
                bars = noise * (random.uniform(0.3, 3, 21) if with_bars else np.ones(21))
                y = function_of(formula, [*truth])({"x": x}, *truth.values())
                y += bars * random.standard_normal(21)
                sigma = (bars[1:], bars[:1]) if with_bars else (None, None)
                fit = lineal.fit(formula, x[1:], y[1:], sigma=sigma[0])
                new = fit.predict(x[:1], interval=0.95, sigma=sigma[1])
                ends = [*(fit.intervals[name] for name in truth), (new.low[0], new.high[0])]
                values = [*truth.values(), y[0]]
                held += [
                    low <= value <= high for value, (low, high) in zip(values, ends, strict=True)
                ]
            cells = zip([*truth, "prediction"], 100 * held / TABLES, strict=True)
            print(
                f"{formula:17}{'with sigma' if with_bars else '':12}"
                + ", ".join(f"{name} {share:.1f}" for name, share in cells)
            )


def seconds_of(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_groups(formula: str, function: Callable[..., Any], typical: dict[str, float]) -> None:
    random = np.random.default_rng(1)
    shared = list(typical)[1]

    def table(groups: int, common: str = "") -> tuple[Any, Any]:
        x = np.tile(np.linspace(0.2, 10, 50), (groups, 1))
        own = [
            value * (1 if name == common else random.uniform(0.5, 2, (groups, 1)))
            for name, value in typical.items()
        ]
        return x, function(x, *own) + 0.05 * random.standard_normal(x.shape)

    def ours(x: Any, y: Any, common: str = "") -> Any:
        by = np.repeat(np.arange(len(x)), x.shape[1])
        return lineal.fit(formula, x.ravel(), y.ravel(), by=by, shared=common, start=typical)

    def theirs(x: Any, y: Any) -> Any:
        return [
            curve_fit(function, *each, [*typical.values()])[0] for each in zip(x, y, strict=True)
        ]

    small, large = table(1000), table(10_000)
    tied_small, tied_large = table(1000, shared), table(10_000, shared)
    own = np.reshape([*ours(*small).parameters.values()], (len(typical), -1)).T
    if not np.allclose(own, theirs(*small), rtol=1e-3, atol=1e-4):
        raise SystemExit("the two tools disagree")
    arms = [
        lambda: theirs(*small),
        lambda: ours(*small).parameters,
        lambda: ours(*large).parameters,
        lambda: ours(*tied_small, shared).parameters,
        lambda: ours(*tied_large, shared).parameters,
    ]
    rounds = [[seconds_of(arm) for arm in arms] for _ in range(7)]
    ratios = [median(each[a] / each[b] for each in rounds) for a, b in ((0, 1), (2, 1), (4, 3))]
    print(
        f"{formula:17}{1e3 * median(each[1] for each in rounds):5.1f} ms, "
        f"{ratios[0]:.1f}x curve_fit; "
        f"10,000 groups take {ratios[1]:.1f}x, and with {shared} shared {ratios[2]:.1f}x"
    )


def groups(_: argparse.Namespace) -> None:
    print("1,000 groups of 50 rows, from arrays to a dict of values; both tools get one start")
    time_groups("V*x/(K + x)", lambda x, V, K: V * x / (K + x), {"V": 10, "K": 2})
    time_groups(
        "A*exp(-k*x) + c", lambda x, A, k, c: A * np.exp(-k * x) + c, {"A": 5, "k": 0.5, "c": 1}
    )


def main() -> None:
    parts = {"nist": nist, "coverage": coverage, "groups": groups}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nist", type=Path, help="a folder with problems.csv and a table for each")
    parser.add_argument("--parts", default=",".join(parts))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for part in options.parts.split(","):
        parts[part](options)
        print()


if __name__ == "__main__":
    main()

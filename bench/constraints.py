"""What --units gains on laws, and whether models keep their trends: constraints.py TABLES"""

import argparse
import ast
import json
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from laws import Law, attempt
from lineal import LinealRegressor

# The powers of m, kg, s and A.
UNITS = {
    "1": (0, 0, 0, 0), "m": (1, 0, 0, 0), "kg": (0, 1, 0, 0), "s": (0, 0, 1, 0), "A": (0, 0, 0, 1),
    "m/s": (1, 0, -1, 0), "m/s^2": (1, 0, -2, 0), "N": (1, 1, -2, 0), "J": (2, 1, -2, 0),
    "Pa": (-1, 1, -2, 0), "Pa*s": (-1, 1, -1, 0), "kg/m^3": (-3, 1, 0, 0), "N/m": (0, 1, -2, 0),
    "m^3/s": (3, 0, -1, 0), "1/s": (0, 0, -1, 0), "V": (2, 1, -3, -1), "ohm": (2, 1, -3, -2),
    "H": (2, 1, -2, -2), "F": (-2, -1, 4, 2),
}  # fmt: skip
# The last unit is the target's.
LAWS = [
    ("2*pi*sqrt(l/g)", "l=m g=m/s^2 M=kg s"),
    ("pi*p*r**4/(8*mu*l)", "p=Pa r=m mu=Pa*s l=m m^3/s"),
    ("2*rho*g*r**2/(9*mu)", "rho=kg/m^3 g=m/s^2 r=m mu=Pa*s m/s"),
    ("sqrt(g*l/(2*pi) + 2*pi*T/(rho*l))", "g=m/s^2 l=m T=N/m rho=kg/m^3 m/s"),
    ("M*g*h + M*v**2/2", "M=kg g=m/s^2 h=m v=m/s J"),
    ("x + v*t + a*t**2/2", "x=m v=m/s t=s a=m/s^2 m"),
    ("U/R*exp(-t/(R*C))", "U=V R=ohm t=s C=F A"),
    ("U/sqrt(R**2 + (w*L)**2)", "U=V R=ohm w=1/s L=H A"),
    ("x*cos(t*sqrt(k/M))", "x=m t=s k=N/m M=kg m"),
    ("sqrt(v**2 + 2*g*h)", "v=m/s g=m/s^2 h=m M=kg m/s"),
    ("v**2*sin(2*a)/g", "v=m/s a=1 g=m/s^2 m"),
    ("(M*u + N*v)/(M + N)", "M=kg u=m/s N=kg v=m/s m/s"),
]
TRENDS = {
    "Concrete.csv": {0: 1, 7: 1, 3: -1},
    "airfoil_self_noise.dat": {2: -1, 3: 1},
    "yacht_hydrodynamics.data": {5: 1},
}
PAIRS = 1_000_000


def unit_of(node: ast.AST, units: dict[str, np.ndarray]) -> np.ndarray | None:
    """None for a node with a constant that can take any unit. Raises ValueError for a clash."""

    def alike(*parts: ast.AST | np.ndarray) -> np.ndarray | None:
        found = [each if isinstance(each, np.ndarray) else unit_of(each, units) for each in parts]
        known = [each for each in found if each is not None]
        if any(not np.allclose(each, known[0]) for each in known):
            raise ValueError
        return known[0] if known else None

    def power(base: ast.AST, exponent: float) -> np.ndarray | None:
        unit = unit_of(base, units)
        return None if unit is None else unit * exponent

    match node:
        case ast.Name(id=name):
            unit = units.get(name)
        case ast.UnaryOp(operand=part) | ast.Call(func=ast.Name(id="abs"), args=[part]):
            unit = unit_of(part, units)
        case ast.Call(func=ast.Name(id="sqrt"), args=[part]):
            unit = power(part, 0.5)
        case ast.Call(func=ast.Name(id="min" | "max"), args=parts):
            unit = alike(*parts)
        case ast.Call(args=parts):
            unit = alike(np.zeros(4), *parts)
        case ast.IfExp(test=ast.Compare(left=left, comparators=[right])):
            alike(left, right)
            unit = alike(node.body, node.orelse)
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            unit = alike(node.left, node.right)
        case ast.BinOp(op=ast.Pow()) if re.search("[a-df-zA-Z]", ast.unparse(node.right)):
            unit = alike(np.zeros(4), node.left, node.right)
        case ast.BinOp(op=ast.Pow()):
            unit = power(node.left, eval(ast.unparse(node.right)))
        case ast.BinOp():
            sides = (
                unit_of(node.left, units),
                power(node.right, -1 if isinstance(node.op, ast.Div) else 1),
            )
            unit = None if any(each is None for each in sides) else sum(sides)
        case _:
            unit = None
    return unit


def keeps_units(formula: str, units: dict[str, np.ndarray]) -> bool:
    """Checks the text that a user reads, with none of Lineal's code."""
    text = re.sub(r"(?<![\w).|])\|", "abs(", formula.replace("^", "**"))
    while (closed := re.sub(r"abs\(\|", "abs(abs(", text)) != text:
        text = closed
    units = dict(units)
    try:
        for line in text.replace("|", ")").splitlines():
            if not line.startswith("where"):
                name, value = line.split(" = ")
                unit = unit_of(ast.parse(value, mode="eval").body, units)
                if name == "target":
                    return unit is None or np.allclose(unit, units[name])
                units[name] = unit
    except ValueError:
        pass
    return False


def lineal(options: argparse.Namespace, *arguments: object) -> str:
    command = [options.lineal, *map(str, arguments), "--quiet"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def with_units(options: argparse.Namespace, folder: Path) -> None:
    results: dict[bool, list[tuple[bool, float]]] = {False: [], True: []}
    clashes = {False: 0, True: 0}
    members = dict(clashes)
    for formula, text in LAWS:
        *pairs, target = text.split()
        given = dict(pair.split("=") for pair in pairs) | {"target": target}
        law = Law(formula, formula, " ".join(f"{name}:0.5:3" for name in [*given][:-1]))
        units = {name: np.array(UNITS[unit], float) for name, unit in given.items()}
        for uses, found in results.items():
            flags = ["--units", ",".join(map("=".join, given.items()))] if uses else []
            for seed in (1, 2, 3):
                trial = argparse.Namespace(
                    lineal=options.lineal, seed=seed, rows=300, noise=0, operon=False, flags=flags
                )
                recovered, _, seconds, _ = attempt(trial, law)
                found.append((recovered, seconds))
            random = np.random.default_rng(1)
            X, y = law.rows(300, False, random)
            rows = np.column_stack([X, y * random.normal(1, 0.05, len(y))])
            np.savetxt(folder / "law.csv", rows, delimiter=",", header=",".join(given), comments="")
            noisy = ["run", folder / "law.csv", "--generations", 20, "--json", *flags]
            for member in json.loads(lineal(options, *noisy))["front"]:
                members[uses] += 1
                clashes[uses] += not keeps_units(member["formula"], units)
    for uses, found in results.items():
        recovered, seconds = zip(*found, strict=True)
        print(
            f"{'With' if uses else 'Without'} units: {sum(recovered)} of {len(found)} recovered, "
            f"median {median(seconds):.2f} s, in all {sum(seconds):.1f} s; under noise "
            f"{clashes[uses]} of {members[uses]} members of the fronts break the units"
        )


def with_trends(options: argparse.Namespace) -> None:
    random = np.random.default_rng(1)
    for name, trends in TRENDS.items():
        lines = (options.tables / name).read_text().replace(",", " ").splitlines()
        rows = np.loadtxt([line for line in lines if re.match(r"[-\d.\s]+$", line)])
        X, y = rows[:, :-1], rows[:, -1]
        signs = np.array([trends.get(column, 0) for column in range(X.shape[1])])
        least, most = X.min(0), X.max(0)
        first = random.uniform(least, most, (PAIRS, len(signs)))
        moved = np.arange(len(signs)) == random.choice([*trends], (PAIRS, 1))
        steps = signs * moved * (most - least) * 10 ** random.uniform(-4, 0, (PAIRS, 1))
        second = np.clip(first + steps, least, most)
        for constraint in (None, signs):
            model = LinealRegressor(random_state=1, monotonic_cst=constraint).fit(X, y)
            wrong = np.sum(model.predict(second) < model.predict(first) - 1e-12 * y.std())
            print(
                f"{name}, {'free' if constraint is None else 'monotone'}: R2 "
                f"{model.score(X, y):.3f}, {wrong:,} of {PAIRS:,} pairs go the wrong way"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of those that datasets.py names")
    parser.add_argument("--lineal", default=Path(__file__).parents[1] / "build" / "lineal")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with_units(options, Path(folder))
    with_trends(options)


if __name__ == "__main__":
    main()

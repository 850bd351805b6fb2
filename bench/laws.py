"""Recovery of known formulas from their tables, by the run with no flags on one thread.

LAWS is a CSV file with the columns name, formula and ranges. A range is name:low:high, uniform.
With :log it is uniform in the logarithm, :int rounds down, and :signed gives each value a random
sign. Flags that this does not know go to `lineal run`."""

import argparse
import ast
import csv
import json
import re
import subprocess
import tempfile
import time
import warnings
import zlib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

FUNCTIONS = {
    name: getattr(np, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "tanh")
}
FUNCTIONS |= {
    "asin": np.arcsin,
    "acos": np.arccos,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "atan": np.arctan,
    "abs": np.abs,
    "pi": np.pi,
}


@dataclass
class Law:
    name: str
    formula: str
    ranges: str

    def names(self) -> list[str]:
        return [each.split(":")[0] for each in self.ranges.split()]

    def largest_size(self) -> int:
        nodes = ast.walk(ast.parse(self.formula))
        return 2 * sum(isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call) for node in nodes) + 4

    def rows(self, count: int, wide: bool, random: np.random.Generator) -> tuple[Any, Any]:
        """Wide ranges go on upwards to twice the width. Rows beyond float32 are left out."""
        columns = []
        for each in self.ranges.split():
            low, high = map(float, each.split(":")[1:3])
            options = each.split(":")[3:]
            if "log" in options:
                column = np.exp(random.uniform(*np.log([low, 2 * high if wide else high]), count))
            else:
                column = random.uniform(low, 2 * high - low if wide else high, count)
            column = np.floor(column) if "int" in options else column
            columns.append(
                column * random.choice([-1, 1], count) if "signed" in options else column
            )
        values = dict(zip(self.names(), columns, strict=True))
        y = eval(self.formula, {"__builtins__": {}}, FUNCTIONS | values)
        limits = np.finfo(np.float32)
        held = (abs(y) <= limits.max) & ((abs(y) >= limits.tiny) | (y == 0))
        return np.column_stack(columns)[held], y[held]

    def idle_columns(self, formula: str) -> set[str]:
        """Those that a formula names and the law does not."""
        found, own = (set(re.findall(r"\w+", text)) for text in (formula, self.formula))
        return found & set(self.names()) - own


@dataclass
class Found:
    predictions: Any
    size: int
    formula: str


def by_lineal(options: argparse.Namespace, law: Law, X: Any, y: Any, test: Any) -> list[Found]:
    with tempfile.TemporaryDirectory() as folder:

        def lineal(*arguments: object) -> str:
            command = [options.lineal, *map(str, arguments), "--quiet"]
            return subprocess.run(
                command, cwd=folder, capture_output=True, text=True, check=True
            ).stdout

        for name, rows, header in [
            ("train.csv", np.column_stack([X, y]), [*law.names(), "target"]),
            ("test.csv", test, law.names()),
        ]:
            np.savetxt(Path(folder, name), rows, "%.9g", ",", header=",".join(header), comments="")
        flags = ["--threads", 1, "--pin", "off", "--seed", options.seed, *options.flags]
        best = json.loads(lineal("run", "train.csv", "--json", "--model", "m.json", *flags))["best"]
        predictions = np.array(lineal("predict", "m.json", "test.csv").split()[1:], float)
    return [Found(predictions, best["length"], best["formula"].strip().replace("\n", "; "))]


def by_operon(options: argparse.Namespace, law: Law, X: Any, y: Any, test: Any) -> list[Found]:
    """Any member of its front may meet the rule. A size leaves out the weights on its variables,
    and the scaling of its result."""
    from searches import by_operon as search

    model = search(np.asfortranarray(X), y, options.seconds, 1, options.seed)
    return [
        Found(
            model.evaluate_model(tree, np.asfortranarray(test)),
            sum(max(node.Arity - 1, 1) for node in tree.Nodes if not node.IsLeaf) - 2,
            model.get_model_string(tree, 4, law.names()),
        )
        for tree in [model.model_, *(member["tree"] for member in model.pareto_front_)]
    ]


def attempt(options: argparse.Namespace, law: Law) -> tuple[bool, bool, float, Found]:
    random = np.random.default_rng([options.seed, zlib.crc32(law.name.encode())])
    with np.errstate(all="ignore"):
        X, y = law.rows(options.rows, False, random)
        test, truth = law.rows(2000, True, random)
    y = y + options.noise * np.sqrt(np.mean(y**2)) * random.standard_normal(len(y))
    start = time.perf_counter()
    models = (by_operon if options.operon else by_lineal)(options, law, X, y, test)
    seconds = time.perf_counter() - start

    def judge(found: Found) -> tuple[bool, bool, float, Found]:
        errors = abs(found.predictions - truth) / (abs(truth) + 0.01 * np.median(abs(truth)))
        accurate = bool(np.mean(errors < (0.02 if options.noise else 1e-4)) >= 0.9)
        plain = found.size <= law.largest_size() and not law.idle_columns(found.formula)
        return accurate and plain, accurate, seconds, found

    return max(map(judge, models), key=lambda verdict: verdict[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("laws", type=Path, nargs="+")
    parser.add_argument("--lineal", default=Path(__file__).resolve().parents[1] / "build/lineal")
    parser.add_argument("--noise", type=float, default=0, help="over the target's root mean square")
    parser.add_argument("--rows", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", help="names of laws, with commas between")
    parser.add_argument("--jobs", type=int, default=1, help="laws at a time")
    parser.add_argument("--all", action="store_true", help="print what was recovered too")
    parser.add_argument("--operon", action="store_true", help="run it in place of Lineal")
    parser.add_argument("--seconds", type=int, default=10, help="for Operon")
    options, flags = parser.parse_known_args()
    options.flags = flags
    warnings.simplefilter("ignore")
    for path in options.laws:
        with path.open(encoding="utf-8-sig", newline="") as file:
            laws = [Law(row["name"], row["formula"], row["ranges"]) for row in csv.DictReader(file)]
        laws = [law for law in laws if not options.only or law.name in options.only.split(",")]
        results = []
        with ProcessPoolExecutor(options.jobs) as pool:
            attempts = pool.map(attempt, [options] * len(laws), laws)
            for law, result in zip(laws, attempts, strict=True):
                results.append(result)
                recovered, accurate, seconds, found = result
                verdict = "recovered" if recovered else "too large" if accurate else "missed"
                if options.all or not recovered:
                    print(f"{law.name}: {verdict}, size {found.size}, {seconds:.1f} s")
                    print(f"  law    {law.formula}\n  found  {found.formula}", flush=True)
        if results:
            recoveries, accurate_ones, times, _ = zip(*results, strict=True)
            print(
                f"{path.name}, noise {options.noise:g}: {sum(recoveries)} of {len(laws)} "
                f"recovered, {sum(accurate_ones)} at any size; median {median(times):.2f} s, "
                f"in all {sum(times):.0f} s"
            )


if __name__ == "__main__":
    main()

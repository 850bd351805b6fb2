"""The run with no flags, against another build's: how soon it reaches that one's test score, how
it uses more workers, and whether its memory stays flat."""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from datasets import DATASETS
from models import run, test_score
from release import summary

SHORT_SIZE = 20


def short_score(result: Any) -> float:
    """On the test rows, of the short member of the front that fits the training rows best."""
    short = [each for each in result["front"] if each["size"] <= SHORT_SIZE]
    return test_score(max(short, key=lambda each: each["train"]["score"]))


def race(options: argparse.Namespace) -> None:
    """Each seed runs on the other build and then on this one, so both meet the same noise."""
    budgets = [options.seconds * factor for factor in options.factors]
    print(f"Median test scores of {options.seeds} seeds; in brackets, at size {SHORT_SIZE} or less")
    headings = "".join(f"{f'this, {seconds:g} s':>18}" for seconds in budgets)
    print(f"{'table':12}{f'other, {options.seconds:g} s':>12}{headings}")
    for dataset in DATASETS:
        if dataset.name not in options.only.split(","):
            continue
        with tempfile.TemporaryDirectory() as folder:
            train, test = dataset.split(options.tables, Path(folder))
            common = [train, "--test", test, "--task", dataset.task, "--threads", options.threads]
            arms = [(options.other, options.seconds), *((options.lineal, each) for each in budgets)]
            by_seed = [
                [
                    run(lineal, *common, "--seed", seed, "--time-limit", each)
                    for lineal, each in arms
                ]
                for seed in range(1, options.seeds + 1)
            ]
        other, *own = zip(*by_seed, strict=True)
        cells = "".join(
            f"{median(map(test_score, each)):10.4f} ({median(map(short_score, each)):.3f})"
            for each in own
        )
        print(f"{dataset.name:12}{median(map(test_score, other)):12.4f}{cells}", flush=True)


def workers(options: argparse.Namespace) -> None:
    table = options.tables / "Concrete.csv"
    pairs = [
        {threads: run(options.lineal, table, "--threads", threads) for threads in order}
        for order in [(1, 2), (2, 1)] * 4
    ]
    ratios = [pair[1]["seconds"] / pair[2]["seconds"] for pair in pairs]
    print(f"Concrete, two threads over one: {summary(ratios)}")
    results = [pairs[0][1], run(options.lineal, table, "--threads", 16)]
    if results[0]["digest"] != results[1]["digest"]:
        raise SystemExit("the digests differ")
    counts = [result["instructions"] for result in results]
    one, many = (count["executed"] + count["rolled_back"] for count in counts)
    print(f"Instructions run by 16 workers over one, refitted parents included: {many / one:.3f}")


def memory(options: argparse.Namespace) -> None:
    for generations in (100, 1000, 10_000):
        command = [options.lineal, "run", options.tables / "yacht_hydrodynamics.data", "--quiet"]
        peak = 0  # a child's ru_maxrss would start from that of this process
        with subprocess.Popen(
            [*command, "--generations", str(generations)], stdout=subprocess.DEVNULL
        ) as child:
            while child.poll() is None:
                status = Path(f"/proc/{child.pid}/status").read_text()
                peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
                time.sleep(0.005)
        if child.returncode:
            raise SystemExit("the run failed")
        print(f"Yacht, {generations:,} generations: {peak / 1024:.1f} MiB at most")


def main() -> None:
    parts = {"race": race, "workers": workers, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the other build's lineal")
    parser.add_argument("tables", type=Path, help="a folder of those that datasets.py names")
    parser.add_argument("--lineal", default=Path(__file__).parents[1] / "build" / "lineal")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--only", default="concrete,airfoil,yacht,cpu_act", help="tables to race")
    parser.add_argument("--seconds", type=float, default=2, help="for the other build")
    parser.add_argument(
        "--factors", type=float, nargs="+", default=[0.5, 1, 8], help="for this one"
    )
    parser.add_argument("--threads", default="auto")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()

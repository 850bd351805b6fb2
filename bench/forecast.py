"""Forecasts against measurements, and for many workers: forecast.py TABLES [--parts ...]"""

import argparse
import json
import os
import subprocess
from pathlib import Path
from typing import Any

from release import summary

PLAIN = ["--readout", "off"]
CPU_ACT = "srbench/197_cpu_act.tsv.gz"
TABLES = ["Concrete.csv", "airfoil_self_noise.dat", "yacht_hydrodynamics.data", CPU_ACT]
NATIVE = ["--random", "8192x5", *PLAIN, "--backend", "native"]


def plain(rows: int, population: int, generations: int) -> list[object]:
    size = ["--population", population, "--generations", generations]
    return ["--random", f"{rows}x5", *size, *PLAIN, "--backend", "vector"]


def start(options: argparse.Namespace, arguments: list[object], cpus: set[int]) -> Any:
    command = ["taskset", "-c", ",".join(map(str, cpus)), options.lineal, *map(str, arguments)]
    return subprocess.Popen([*command, "--json", "--quiet"], stdout=subprocess.PIPE)


def finish(process: Any) -> Any:
    output = process.communicate()[0]
    if process.returncode:
        raise SystemExit("lineal failed")
    return json.loads(output)


def forecast(options: argparse.Namespace, workload: list[object], workers: str, limit: int) -> Any:
    """From one CPU, so that nothing of a second one is measured."""
    flags = ["--forecast", workers, "--threads", 1, "--time-limit", limit]
    return finish(start(options, ["profile", *workload, *flags], {options.cpus[0]}))


def speedups(options: argparse.Namespace, workload: list[object], rounds: int) -> Any:
    """Of two threads, and of two separate runs, over the mean of one thread on either CPU."""

    def seconds(threads: int, *places: set[int]) -> float:
        running = [start(options, ["run", *workload, "--threads", threads], at) for at in places]
        return len(places) / sum(1 / finish(each)["seconds"] for each in running)

    first, second = ({cpu} for cpu in options.cpus)
    together, apart = [], []
    for _ in range(rounds):
        before, both = seconds(1, first), seconds(2, first | second)
        separate, after = seconds(1, first, second), seconds(1, second)
        together.append((before + after) / 2 / both)
        apart.append((before + after) / separate)
    return together, apart


def check(options: argparse.Namespace) -> None:
    workloads = {
        "8 programs, 1,024 rows": plain(1024, 8, 5000),
        "32 programs, 256 rows": plain(256, 32, 2000),
        "200 programs, 256 rows": plain(256, 200, 400),
        "200 programs, 8,192 rows": plain(8192, 200, 30),
        "1,000 programs, 8,192 rows": plain(8192, 1000, 10),
        "the default search, 4 programs": [options.tables / TABLES[0], "--population", 4],
        "the default search": [options.tables / TABLES[0], "--generations", 15],
    }
    print(f"{'two threads':32}forecast  measured")
    for name, workload in workloads.items():
        (found,) = forecast(options, workload, "2", 6)["forecast"]
        measured, _ = speedups(options, workload, 11)
        print(f"{name:32}{found['speedup']:8.2f}  {summary(measured)}", flush=True)


def two(options: argparse.Namespace) -> None:
    workloads = {
        "the default run on concrete": [options.tables / TABLES[0]],
        "native plain LGP": [*NATIVE, "--generations", 60],
    }
    for name, workload in workloads.items():
        together, apart = speedups(options, workload, 7)
        print(f"{name}: two threads {summary(together)}, two runs {summary(apart)}", flush=True)


def many(options: argparse.Namespace) -> None:
    workloads = {Path(name).name: ([options.tables / name], options.seconds) for name in TABLES}
    workloads["native plain LGP"] = ([*NATIVE, "--generations", 60], 20)
    for name, (workload, limit) in workloads.items():
        result = forecast(options, workload, "16,64", limit)
        print(f"{name}, {result['forecast_basis']['generations']} generations")
        for each in result["forecast"]:
            lost = ", ".join(f"{kind} {share:.0%}" for kind, share in each["lost"].items())
            print(f"  {each['threads']} workers: {each['speedup']:.1f}x; {lost}", flush=True)


def main() -> None:
    parts = {"check": check, "two": two, "many": many}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of those that datasets.py names")
    parser.add_argument("--lineal", default=Path(__file__).parents[1] / "build" / "lineal")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seconds", type=int, default=80, help="for each table's forecast")
    options = parser.parse_args()
    options.cpus = sorted(os.sched_getaffinity(0))[:2]
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()

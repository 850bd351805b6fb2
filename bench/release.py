"""This build against another, such as the last release, in many short alternating runs.

Plain LGP must give the same digests. The default search may differ between releases, and its times
then compare different work: default_run.py is for that.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
from pathlib import Path

PLAIN = ["--readout", "off"]
GENERATED = {
    "default, 1,000 rows": ["--random", "1000x8", "--generations", "20"],
    "default, 8,000 rows": ["--random", "8000x20", "--generations", "1"],
    "plain LGP, 1,000 rows": ["--random", "1000x8", "--generations", "20", *PLAIN],
    "plain LGP, 20,000 rows": ["--random", "20000x8", "--generations", "4", *PLAIN],
}


def search(lineal: Path, arguments: list[str]) -> tuple[float, str]:
    """The seconds that a run's generations took, and its digest."""
    done = subprocess.run(
        [lineal, "run", *arguments, "--json", "--quiet"], stdout=subprocess.PIPE, check=True
    )
    result = json.loads(done.stdout)
    return result["seconds"], result["digest"]


def compare(ours: Path, other: Path, arguments: list[str], pairs: int) -> tuple[list[float], bool]:
    """Our time over the other's in each pair of runs, and whether all their digests agreed.

    The two take turns to go first, so that a machine whose speed drifts favours neither.
    """
    ratios, same = [], True
    for pair in range(pairs):
        seeded = [*arguments, "--seed", str(1 + pair // 2)]
        step = -1 if pair % 2 else 1
        mine, theirs = [search(lineal, seeded) for lineal in (ours, other)[::step]][::step]
        ratios.append(mine[0] / theirs[0])
        same = same and mine[1] == theirs[1]
    return ratios, same


def summary(ratios: list[float]) -> str:
    """The median, and its 95% interval by the sign test, which assumes nothing of the noise."""
    ordered, count = sorted(ratios), len(ratios)
    outside = 0
    while sum(math.comb(count, k) for k in range(outside + 2)) <= 0.025 * 2**count:
        outside += 1
    return f"{statistics.median(ordered):.3f} [{ordered[outside]:.3f}, {ordered[~outside]:.3f}]"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other build's lineal")
    parser.add_argument("tables", type=Path, nargs="*", help="in place of generated tables")
    parser.add_argument("--lineal", type=Path, default=Path(__file__).parents[1] / "build/lineal")
    parser.add_argument("--pairs", type=int, default=30, help="of runs, for each row")
    parser.add_argument("--generations", default="20", help="of a run on a given table")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--only", default="", help="the workloads whose names start so")
    options = parser.parse_args()
    if options.pairs < 6:
        parser.error("an interval needs 6 pairs or more")

    workloads = {
        f"{kind}, {table.name}": [os.fspath(table), "--generations", options.generations, *flags]
        for table in options.tables
        for kind, flags in (("default", []), ("plain LGP", PLAIN))
    } or GENERATED
    print(f"{'':36}{'threads':9}{'time over the other':24}digests")
    everything, all_same = [], True
    for name, arguments in workloads.items():
        if not name.startswith(options.only):
            continue
        for threads in options.threads:
            ratios, same = compare(
                options.lineal.resolve(),
                options.other.resolve(),
                [*arguments, "--threads", str(threads)],
                options.pairs,
            )
            print(f"{name:36}{threads:<9}{summary(ratios):24}{'same' if same else 'DIFFER'}")
            everything += ratios
            all_same = all_same and (same or name.startswith("default"))
    print(f"{'all':45}{summary(everything)}")
    return 0 if all_same else 1


if __name__ == "__main__":
    sys.exit(main())

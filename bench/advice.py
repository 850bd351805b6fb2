"""Whether a profile is right about real runs: advice.py TABLE [TABLE ...]

For each table it takes the default profile, sets its parts beside perf's samples of the same
generations, and times its first advice in fresh runs.
"""

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Any

BUILD = Path(__file__).resolve().parents[1] / "build"

# A sample belongs to the innermost function of its stack whose object file is listed here.
# Left out are helpers that several parts call, for single operations and for splitting into terms.
PARTS_BY_OBJECT = [
    (r"pool_barrier", "wait"),
    (r"exec_(ir|jit)_", "compile"),
    (r"exec_(vector|results)", "execute"),
    (r"fit_(?!terms)|eval_readouts", "readout"),
    (r"search_terms_|search_formulas_steps", "breed"),
    (r"eval_admit", "admit"),
    (r"search_breeding", "vary"),
    (r"eval_|search_(selection|generation)", "rest"),
]

# perf cannot unwind past the large frames of walks and of the screen. Only generations call those.
IN_GENERATIONS = r"search_generation|search_formulas_|fit_screen"


def output_of(*command: Any) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, encoding="utf-8", check=True).stdout


def lineal(*arguments: Any) -> Any:
    return json.loads(output_of(BUILD / "lineal", *arguments, "--json", "--quiet"))


def objects_by_function() -> dict[str, str]:
    """A name that several files give to a static function tells nothing, and is left out."""
    found: dict[str, set[str]] = {}
    for path in (BUILD / "src").glob("lib[lv]*.p/*.o"):
        for name in re.findall(r"(?m)^\w+ [Tt] (\S+)$", output_of("nm", path)):
            found.setdefault(name, set()).add(path.name)
    found["run"] = {"exec_vector"}  # every back end has one, and all of them execute
    return {name: files.pop() for name, files in found.items() if len(files) == 1}


def part_of(stack: list[str], objects: dict[str, str]) -> str | None:
    """Walks and refinement run and fit programs themselves. None is outside the generations."""
    files = [objects.get(function, "") for function in stack]
    if not any(re.match(IN_GENERATIONS, file) for file in files):
        return None
    if any(file.startswith("search_formulas_refinement") for file in files):
        return "refine"
    if any(re.match("search_formulas_(?!steps|effort)", file) for file in files):
        return "formulas"
    parts = (part for file in files for start, part in PARTS_BY_OBJECT if re.match(start, file))
    return next(parts, "wait")


def shares_by_perf(table: str, generations: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder) / "perf.data"
        run = [BUILD / "lineal", "run", table, "--generations", generations, "--quiet"]
        sampling = ["-e", "cpu-clock", "-F", 2000, "--call-graph", "dwarf,65528", "-m", "32M"]
        output_of("perf", "record", *sampling, "-o", record, *run)
        text = output_of("perf", "script", "-i", record, "-F", "ip,sym", "--no-inline")
    objects = objects_by_function()
    stacks = [re.findall(r"(?m)^\s*\w+ (\S+)", sample) for sample in text.split("\n\n")]
    counts = Counter(part_of(stack, objects) for stack in stacks)
    working = {part: count for part, count in counts.items() if part and part != "wait"}
    return {part: count / sum(working.values()) for part, count in working.items()}


def fresh_saving(table: str, flags: str, repeats: int) -> float:
    """The median over pairs of whole runs, whose order alternates."""
    savings = []
    for repeat in range(repeats):
        order = ["", flags][:: 1 if repeat % 2 else -1]
        seconds = {extra: lineal("run", table, *extra.split())["seconds"] for extra in order}
        savings.append(1 - seconds[flags] / seconds[""])
    return float(median(savings))


def check(table: str, repeats: int) -> None:
    profile = lineal("profile", table)
    print(f"{Path(table).name}: {profile['verdict']}")
    shares = {name: part["cpu_share"] for name, part in profile["parts"].items()}
    shares["execute"] += shares.pop("loss")  # one function does both
    sampled = shares_by_perf(table, profile["generations"])
    print(f"  share of CPU time in generations 0 to {profile['generations']}: profile, perf")
    for name, share in shares.items():
        print(f"  {name:<10}{100 * share:6.1f}{100 * sampled.get(name, 0):6.1f}")
    gap = max(abs(share - sampled.get(name, 0)) for name, share in shares.items())
    print(f"  largest gap {100 * gap:.1f} points")
    if not profile["advice"]:
        print("  no advice")
        return
    first = profile["advice"][0]
    promised = "{:.1f}% ({:.1f} to {:.1f})".format(
        *(100 * first[key] for key in ("saved", "low", "high"))
    )
    saved = fresh_saving(table, first["flags"], repeats)
    print(f"  {first['flags']}: promised {promised}, and saved {100 * saved:.1f}%", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--repeats", type=int, default=5, help="pairs of fresh runs")
    arguments = parser.parse_args()
    for table in arguments.tables:
        check(table, arguments.repeats)


if __name__ == "__main__":
    main()

"""Test scores of the default search: models.py FOLDER_OF_TABLES [lineal flags]"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from datasets import DATASETS


def run(lineal: str, *arguments: object) -> Any:
    command = [lineal, "run", "--json", "--quiet", *map(str, arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def test_score(result: Any) -> float:
    score = result["test"]["score"]
    return float("-inf") if score is None else float(score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--lineal", default=Path(__file__).parents[1] / "build" / "lineal")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--only", help="names of tables, with commas between")
    options, flags = parser.parse_known_args()
    print(f"Medians of {options.seeds} seeds, {options.seconds:g} s each, on two threads")
    print("table        test score    least     most  generation 0  instructions  generations")
    for dataset in DATASETS:
        if options.only and dataset.name not in options.only.split(","):
            continue
        with tempfile.TemporaryDirectory() as folder:
            train, test = dataset.split(options.tables, Path(folder))
            common = [train, "--test", test, "--task", dataset.task, "--threads", 2, *flags]
            seeded = [[*common, "--seed", seed] for seed in range(1, options.seeds + 1)]
            runs = [run(options.lineal, *each, "--time-limit", options.seconds) for each in seeded]
            first = [run(options.lineal, *each, "--generations", 0) for each in seeded]
        scores = [test_score(result) for result in runs]
        print(
            f"{dataset.name:12}{median(scores):11.4f}{min(scores):9.4f}{max(scores):9.4f}"
            f"{median(map(test_score, first)):14.4f}"
            f"{median(result['best']['length'] for result in runs):14.0f}"
            f"{median(result['generations'] for result in runs):13.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()

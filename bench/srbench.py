"""Test R² of the run with no flags on SRBench's real tables, beside ridge regression.

Each table is split five times by scikit-learn's train_test_split, and counts by its median. Flags
that this does not know go to `lineal run`."""

import argparse
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median

import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from models import run, test_score

MOST_ROWS = 10_000


def scores(options: argparse.Namespace, table: pd.DataFrame, split: int) -> tuple[float, ...]:
    """Lineal's, ridge regression's, the model's size, and the seconds."""
    train, test = train_test_split(table, test_size=0.25, random_state=split)
    train = train[:MOST_ROWS]
    ridge = make_pipeline(StandardScaler(), RidgeCV([10.0**power for power in range(-3, 4)]))
    ridge.fit(train.iloc[:, :-1], train.iloc[:, -1])
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("train.csv", "test.csv")]
        train.to_csv(files[0], index=False)
        test.to_csv(files[1], index=False)
        flags = ["--task", "regress", "--seed", split + 1, "--threads", 1, "--pin", "off"]
        result = run(options.lineal, files[0], "--test", files[1], *flags, *options.flags)
    own = ridge.score(test.iloc[:, :-1], test.iloc[:, -1])
    return test_score(result), own, result["best"]["length"], result["seconds"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("tables", type=Path, help="a folder of .tsv.gz files, the target last")
    parser.add_argument("--lineal", default=Path(__file__).parents[1] / "build" / "lineal")
    parser.add_argument("--splits", type=int, nargs="+", default=range(5))
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time, on one thread each")
    options, flags = parser.parse_known_args()
    options.flags = flags
    print(f"{'table':28}{'rows':>7}{'Lineal':>8}{'ridge':>8}{'worst gap':>11}{'size':>6}{'s':>6}")
    medians = []
    for path in sorted(options.tables.glob("*.tsv.gz")):
        table = pd.read_csv(path, sep="\t")
        with ThreadPoolExecutor(options.jobs) as pool:
            jobs = [pool.submit(scores, options, table, split) for split in options.splits]
        rows = [job.result() for job in jobs]
        own, ridge, size, seconds = map(median, zip(*rows, strict=True))
        medians.append((own, ridge))
        print(
            f"{path.name.split('.')[0]:28}{len(table):7}{own:8.3f}{ridge:8.3f}"
            f"{min(row[0] - row[1] for row in rows):11.3f}{size:6.0f}{seconds:6.1f}",
            flush=True,
        )
    print(f"{'mean':35}" + "".join(f"{mean(each):8.3f}" for each in zip(*medians, strict=True)))


if __name__ == "__main__":
    main()

"""The causal profile of a search."""

import csv
import html
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ._library import COMMAND, setting_text


@dataclass(frozen=True)
class Profile:
    """`data` is what `lineal profile --json` prints. A notebook shows the report."""

    verdict: str
    limiting_phase: str | None
    data: dict[str, Any] = field(repr=False)
    report: str = field(repr=False)

    @property
    def limiting_part(self) -> str | None:
        part: str | None = self.data["limiting_part"]
        return part

    @property
    def advice(self) -> list[dict[str, Any]]:
        """Changes that were timed and helped, the best first: "flags", "saved", and more."""
        return list(self.data["advice"])

    def _repr_html_(self) -> str:
        style = "width:100%;height:900px;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'


def _write_table(path: Path, X: Any, y: Any) -> None:
    columns = [*np.asarray(X, dtype=object).T, np.asarray(y, dtype=object)]
    names = getattr(X, "columns", [f"f{place + 1}" for place in range(len(columns) - 1)])
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*names, "y"], *zip(*columns, strict=True)])


def profile(X: Any = None, y: Any = None, *, seconds: float = 10, **settings: Any) -> Profile:
    """Finds what limits a search on X and y, on the file X, or on the built-in problem.

    `settings` are the flags of `lineal profile` by name, such as threads=[1, 2, 4].
    """
    flags = [
        f"--{name.replace('_', '-')}={setting_text(value)}"
        for name, value in ({"time_limit": seconds} | settings).items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        report, table = Path(folder) / "report.html", Path(folder) / "X"
        if y is not None:
            _write_table(table, X, y)
            flags += ["--delimiter=comma", "--header=on", str(table)]
        elif X is not None:
            flags += ["--", os.fspath(X)]
        command = [str(COMMAND), "profile", "--json", "--quiet", f"--report={report}", *flags]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if done.returncode:
            raise ValueError(done.stderr.strip())
        data = json.loads(done.stdout)
        return Profile(data["verdict"], data["limiting_phase"], data, report.read_text("utf-8"))

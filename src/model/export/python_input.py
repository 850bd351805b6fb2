# Finding the model's columns in X, and reading their cells as `lineal predict` does.
from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class _Columns:
    """The columns that the model was trained on.

    `sources` has each input's name and place, among `width` columns with the target at `target`.
    """

    def __init__(self, sources: list[tuple[str, int]], width: int, target: int, named: bool):
        self.sources, self.width, self.target, self.named = sources, width, target, named

    def find(self, X: Any) -> tuple[int, Callable[[int], NDArray[Any]]]:
        """The number of rows, and a function that gives each input's cells."""
        if hasattr(X, "columns") and not hasattr(X, "items"):
            X = {name: np.asarray(X[name]) for name in getattr(X, "column_names", X.columns)}
        if hasattr(X, "items"):
            keys, columns = [key for key, _ in X.items()], [cells for _, cells in X.items()]
            return len(columns[0]), lambda i: _cells(columns[self.by_name(keys, i)])
        X = _cells(X)
        if X.ndim != 2:
            count = len(self.sources)
            raise ValueError(f"X must have rows of {count} values; its shape is {X.shape}")
        return len(X), lambda i: X[:, self.by_place(X.shape[1], i)]

    def by_place(self, width: int, i: int) -> int:
        count, place = len(self.sources), self.sources[i][1]
        if width not in (count, self.width, self.width - (self.target < self.width)):
            raise ValueError(f"X must have rows of {count} values, and has {width}")
        return i if width == count else place - (width < self.width and place > self.target)

    def by_name(self, keys: Sequence[object], i: int) -> int:
        if not self.named:
            return self.by_place(len(keys), i)
        name, place = self.sources[i]
        wanted = [source for source, _ in self.sources]
        names = [
            re.sub(r"^(Unnamed: \d+)?$", f"column {k + 1}", _text(key))
            for k, key in enumerate(keys)
        ]
        place -= len(names) < self.width and place > self.target
        if self.width - 1 <= len(names) <= self.width and names[place : place + 1] == [name]:
            return place
        twins = wanted[:i].count(name)
        found = [k for k, x in enumerate(names) if x == name][twins:]
        found += [k for k, x in enumerate(names) if twins and x == f"{name}.{twins}"]
        similar = [k for k, x in enumerate(names) if _key(x) == _key(name)]
        if found or len(similar) == 1 == [*map(_key, wanted)].count(_key(name)):
            return (found or similar)[0]
        if not any(isinstance(key, str) for key in keys):
            return self.by_place(len(keys), i)
        raise KeyError(f"X lacks the column {name!r}")


def _cells(values: Any) -> NDArray[Any]:
    return np.asarray(values, dtype=None if hasattr(values, "dtype") else object)


def _text(cell: object) -> str:
    gap = not isinstance(cell, str) and str(cell) in ("None", "nan", "NaT", "<NA>")
    return "" if gap else str(cell).strip(" \xa0")


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub("^# *", "", name).casefold())


def _is_gap(text: str) -> bool:
    words = r"|N/?A|NaN|NULL|none|missing|<NA>|[?.\u2013\u2014]|--?"
    return bool(re.fullmatch(words + r"|#\S+[!?]|#N\S+|#GETTING_DATA|#{3,}|Err:\d+", text, re.I))


def _value(cell: object) -> float:
    text = _text(cell).lower()
    return np.nan if _is_gap(text) else float({"true": "1", "false": "0"}.get(text, text))


def _number(cells: NDArray[Any], fill: float) -> NDArray[np.float64]:
    values = np.array(cells if cells.dtype.kind in "biuf" else [*map(_value, cells)], float)
    return np.where(np.isnan(values), fill, values)


def _category(cells: NDArray[Any], *spellings: str, verbatim: bool = False) -> NDArray[np.float64]:
    texts = [_text(cell) for cell in cells]
    if not verbatim:
        texts = [unicodedata.normalize("NFC", text) for text in texts]
    return np.array([text in spellings for text in texts], float)


def _constants(cells: NDArray[Any], groups: dict[str, list[float]]) -> NDArray[np.float64]:
    rows = []
    for cell in cells:
        text = unicodedata.normalize("NFC", _text(cell))
        known = [name for name in (text, text.removesuffix(".0"), f"{text}.0") if name in groups]
        if not known:
            raise ValueError(f"the model has not seen the group {text!r}")
        rows.append(groups[known[0]])
    return np.array(rows, float).reshape(len(cells), len(next(iter(groups.values()))))

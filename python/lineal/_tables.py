"""Arrays and data frames as the library's tables."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ._library import Handle, call, create, doubles, make_settings


def text_columns(X: Any) -> list[int]:
    """The places of a data frame's columns that hold no numbers."""
    if not hasattr(X, "to_csv") or X.ndim != 2:
        return []
    kinds = X.infer_objects().dtypes
    return [place for place, kind in enumerate(kinds) if kind.kind not in "biuf"]


def from_arrays(X: Any, y: Any, classes: int) -> Handle:
    X, y = doubles(X), None if y is None else doubles(y)
    if X.ndim != 2 or (y is not None and y.shape != X.shape[:1]):
        raise ValueError("X must have two dimensions, and y a value for each of its rows")
    return create("table", "table_create_double", X, y, *X.shape, classes)


def from_frame(
    frame: Any, y: Any, classes: int, target: str, model: Handle | None = None
) -> Handle:
    """Texts become categories in the library's reader, as they do for the command. The target goes
    first, so that no line is blank or starts as a comment does."""
    texts = [place + 2 for place in text_columns(frame)]
    frame = frame.astype({name: int for name, kind in frame.dtypes.items() if kind.kind == "b"})
    frame = frame.rename(columns=lambda name: name if isinstance(name, str) else f"x{name}")
    frame.insert(0, target, 0 if y is None else y, allow_duplicates=True)
    layout = {"delimiter": "comma", "decimal": "point", "header": True, "target": 1}
    settings = make_settings(
        layout | {"task": "classify" if classes else "regress", "categorical": texts}
    )
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "X")
        frame.to_csv(path, index=False)
        if model:
            return create("table", "model_read_table", model, path, settings)
        return create("table", "table_read", path, settings, None)


def set_weights(table: Handle, weights: Any) -> None:
    call("table_set_weights", table, np.ascontiguousarray(weights / weights.max(), np.float32))

"""What `profile` and `tune` share: their table, and an experiment that Ctrl-C can end."""

import ctypes
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from . import _tables
from ._library import C, Handle, call, create, warn

_Callback = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_double)

# As for a file: so few whole numbers, with so many rows for each, are taken for classes.
_MOST_GUESSED_CLASSES, _LEAST_ROWS_PER_CLASS = 16, 5


def _holds_classes(y: Any) -> bool:
    if y.dtype.kind not in "iuf":
        return not _tables.holds_times(y)
    values = np.unique(y)
    most = min(_MOST_GUESSED_CLASSES, len(y) / _LEAST_ROWS_PER_CLASS)
    return 2 <= len(values) <= most and bool((values % 1 == 0).all())


def table_of(X: Any, y: Any, settings: Handle, values: Mapping[str, Any]) -> Handle:
    """X is a file if y is None."""
    if y is None:
        return create("table", "table_read", os.fsencode(X), settings, None)
    y, task = _tables.array_of(y, "y"), values.get("task") or "auto"
    frame = _tables.frame_of(X)
    X = _tables.array_of(X, "X") if frame is None else frame
    if len(X.shape) != 2 or y.shape != X.shape[:1]:
        raise ValueError("X must have two dimensions, and y a value for each of its rows")
    warn(_tables.idle_settings({**values, "task": None}))
    columns = _tables.typed_columns(X)
    names = [None if frame is None else str(frame.columns[i]) for i in range(len(columns))]
    classify = _holds_classes(y) if task == "auto" else task == "classify"
    labels, targets = np.unique(y, return_inverse=True) if classify else ((), y)
    columns.append(_tables.typed_array(targets))
    return _tables.for_training(columns, [*names, "y"], len(labels), settings)


def run(study: Handle, experiment: str, *arguments: Any) -> None:
    """Only the main thread sees Ctrl-C, and it could not raise that through the library."""
    wanted = True
    callback = _Callback(lambda _context, _seconds: wanted)
    C.lineal_study_watch(study, callback, None)
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(call, experiment, study, *arguments).result()
        finally:
            wanted = False

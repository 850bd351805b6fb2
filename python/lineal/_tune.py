"""The fastest speed settings for a search."""

import ctypes
import os
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._library import C, Handle, call, create, make_settings
from ._tables import from_arrays

_SPEED_GROUP = 8
_Callback = ctypes.CFUNCTYPE(c_bool, c_void_p, c_double)


class _SettingInfo(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("name", "values", "initial", "help")),
        ("group", c_int),
    )


class _Tuning(ctypes.Structure):
    _fields_ = (
        ("settings", c_void_p),
        ("better", c_bool),
        ("measured", c_bool),
        ("confirmation", c_double * 3),
    )


@dataclass(frozen=True)
class Tuning:
    """`settings` are the speed settings that differ from the defaults, as keyword arguments.

    `saved` is the share of time that they saved in fresh trials, from `low` to `high`; all three
    are 0 if nothing was clearly faster. `measured` is False if the time was too short to tell.
    """

    settings: dict[str, str]
    saved: float
    low: float
    high: float
    measured: bool


def _changed_speed_settings(settings: int) -> dict[str, str]:
    changed, text, index = {}, ctypes.create_string_buffer(64), 0
    while address := C.lineal_setting_at(index):
        info = _SettingInfo.from_address(address)
        C.lineal_settings_get(settings, info.name, text, len(text))
        if info.group == _SPEED_GROUP and text.value != info.initial:
            changed[info.name.decode().replace("-", "_")] = text.value.decode()
        index += 1
    return changed


def _table_of(X: Any, y: Any, settings: Handle, classify: bool) -> Handle:
    if y is None:
        return create("table", "table_read", os.fsencode(X), settings, None)
    if not classify:
        return from_arrays(X, y, 0)
    labels, classes = np.unique(y, return_inverse=True)
    return from_arrays(X, classes, len(labels))


def tune(X: Any, y: Any = None, *, seconds: float = 30, **settings: Any) -> Tuning:
    """Times speed settings for a search on the numbers X and y, or on the file X.

    `settings` are those of the search by name, with task="classify" if y holds classes. Speed
    settings among them are kept.
    """
    given = make_settings(settings)
    table = _table_of(X, y, given, settings.get("task") == "classify")
    study = create("study", "study_create", table, given, None)
    wanted, found = True, POINTER(_Tuning)()
    callback = _Callback(lambda _context, _seconds: wanted)
    C.lineal_study_watch(study, callback, None)
    # Only the main thread sees Ctrl-C, and it could not raise that through the library.
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(call, "study_tune", study, seconds, ctypes.byref(found)).result()
        finally:
            wanted = False
    tuning = found.contents
    saved, low, high = tuning.confirmation if tuning.better else (0.0, 0.0, 0.0)
    return Tuning(_changed_speed_settings(tuning.settings), saved, low, high, tuning.measured)

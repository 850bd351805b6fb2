"""The fastest speed settings for a search."""

import ctypes
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_void_p
from dataclasses import dataclass
from typing import Any

from . import _studies
from ._library import C, create, make_settings, setting_of

_SPEED_GROUP = 8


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
    changed, index = {}, 0
    while address := C.lineal_setting_at(index):
        info = _SettingInfo.from_address(address)
        value = setting_of(settings, info.name.decode())
        if info.group == _SPEED_GROUP and value != info.initial.decode():
            changed[info.name.decode().replace("-", "_")] = value
        index += 1
    return changed


def tune(X: Any, y: Any = None, *, seconds: float | None = None, **settings: Any) -> Tuning:
    """Times speed settings for a search on X and y, or on the file X.

    `settings` are those of the search by name. Speed settings among them are kept. Without
    `seconds` it takes twenty times as long as the search, from 0.2 to 30 seconds.
    """
    given = make_settings(settings)
    study = create("study", "study_create", _studies.table_of(X, y, given, settings), given, None)
    if seconds is None:
        usual = c_double()
        _studies.run(study, "study_tuning_seconds", ctypes.byref(usual))
        seconds = usual.value
    found = POINTER(_Tuning)()
    _studies.run(study, "study_tune", seconds, ctypes.byref(found))
    tuning = found.contents
    saved, low, high = tuning.confirmation if tuning.better else (0.0, 0.0, 0.0)
    return Tuning(_changed_speed_settings(tuning.settings), saved, low, high, tuning.measured)

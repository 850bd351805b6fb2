"""The C library through ctypes, which releases the GIL for every call."""

import ctypes
import os
import sys
import warnings
import weakref
from collections.abc import Mapping
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

COMMAND = Path(__file__).with_name("_command")
C = ctypes.CDLL(str(Path(__file__).with_name("_lineal.so")))
CHOSEN = c_size_t(-1).value
_NOTICES_SIZE, _SETTING_SIZE = 16384, 4096


class LinealWarning(UserWarning):
    """What the command would say in a notice."""


class Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1020))


class Progress(ctypes.Structure):
    _fields_ = (
        ("generation", c_int64),
        ("finished", c_bool),
        ("seconds", c_double),
        ("best_loss", c_double),
    )


class Front(ctypes.Structure):
    _fields_ = (
        ("count", c_size_t),
        ("candidates", c_void_p),
        ("chosen", c_size_t),
        ("search_rows", c_size_t),
        ("validation_rows", c_size_t),
        ("notes", c_char_p),
    )


class Programs(ctypes.Structure):
    _fields_ = (("count", c_size_t), ("instructions", c_void_p), ("offsets", POINTER(c_size_t)))


class Column(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("type", c_int), ("numbers", c_void_p), ("texts", c_void_p))


_P, _S, _N = c_void_p, c_char_p, c_size_t

# Calls that return a status, without their last argument, the error.
_FALLIBLE: dict[str, list[Any]] = {
    "settings_set": [_P, _S, _S],
    "table_create_double": [_P, _P, _N, _N, _N, _P],
    "table_from_columns": [_P, _N, _N, _N, _P, _P],
    "table_set_label": [_P, _N, _S],
    "table_set_weights": [_P, _P],
    "table_set_error_bars": [_P, _P],
    "table_set_groups": [_P, _N, _P, _N],
    "fit_create": [_P, _P, _P, _P],
    "model_intervals": [_P, _P, c_double, c_bool, _P, _P],
    "study_forecast": [_P, c_double, _P, _N, _S, _P],
    "table_read": [_S, _P, _P, _P],
    "study_create": [_P, _P, _P, _P],
    "study_tuning_seconds": [_P, _P],
    "study_tune": [_P, c_double, _P],
    "run_create": [_P, _P, _P],
    "run_model": [_P, _N, _P],
    "run_leader": [_P, _P],
    "run_save": [_P, _S, _S],
    "run_resume": [_P, _P, _P, _P],
    "checkpoint_read": [_S, _P],
    "model_read": [_S, _P, _P],
    "model_pick": [_P, _N, _P],
    "model_parse": [_S, _P, _P],
    "model_save": [_P, _S],
    "model_table_from_columns": [_P, _P, _N, _N, _P, _P],
    "model_predict": [_P, _P, _P, _P, _P],
    "model_export": [_P, _S, _P],
    "model_export_warning": [_P, _S, _P],
    "programs_parse": [_S, _N, _P, _P],
    "evaluator_create": [_P, _P, _P],
    "evaluator_set_rows": [_P, _P, _N],
    "evaluator_set_table": [_P, _P],
    "evaluator_set_loss": [_P, _S],
    "evaluator_set_initial_registers": [_P, _P, _N],
    "evaluator_set_output_registers": [_P, _P, _N],
    "evaluator_set_profiler": [_P, _P],
    "evaluator_fit": [_P, _P, _P, _N, _P, _N, c_bool, _P],
    "lexicase": [_P, _P, _N, _N, c_double, _N, c_uint64, _P, _N],
    "node_named": [_S, _P, _P, _P],
    "trees_parse": [_S, _P, _P, _P],
    "trees_convert": [_P, _N, _N, _P, _P],
    "settings_add_operator": [_P, _S, c_int, _P, _P, _P],
    "table_set_targets": [_P, _P, _N],
    "table_generate": [_N, _N, _P],
    "table_split": [_P, c_double, c_uint64, _P, _P],
    "checkpoint_settings": [_P, _P],
    "study_profile": [_P, c_double, _S, _P],
    "study_advise": [_P, c_double],
    "study_verify": [_P, c_double],
    "report_profiles": [_P, _N, _P, _P, _S, _S, _P],
    "report_study": [_S, _S, _P],
    "json_of_profiles": [_P, _N, _P, _P, _P],
    "json_of_study": [_P, _P],
    "json_of_work": [_P, _P],
    "coz_of_profile": [_P, _P],
    "evaluate": [_P, _P, _P, _N, _P, _P, _P, _P],
}
_OTHERS: dict[str, tuple[Any, list[Any]]] = {
    "version": (_S, []),
    "operator_name": (_S, [c_int]),
    "settings_create": (_P, [_P]),
    "settings_get": (c_int, [_P, _S, _P, _N]),
    "setting_at": (_P, [_N]),
    "study_watch": (None, [_P, _P, _P]),
    "settings_set_loss": (None, [_P, _P, _P]),
    "evaluator_settings": (_P, [_P]),
    "evaluator_stage": (_P, [_P, _N]),
    "checkpoint_note": (_S, [_P]),
    "profile_seconds": (c_double, [_P]),
    "table_rows": (_N, [_P]),
    "table_notes": (_S, [_P]),
    "run_notices": (c_int, [_P, _P, _P, _N]),
    "evaluator_notices": (c_int, [_P, _P, _P, _N]),
    "run_advance": (c_int, [_P, c_uint64, c_double]),
    "run_interrupt": (None, [_P]),
    "run_progress": (POINTER(Progress), [_P]),
    "run_digest": (_S, [_P]),
    "run_settings": (_P, [_P]),
    "model_front": (POINTER(Front), [_P]),
    "model_rows_outside": (_N, [_P, _P]),
    "model_size": (_N, [_P]),
    **{
        f"{kind}_destroy": (None, [_P])
        for kind in (
            "settings",
            "table",
            "run",
            "model",
            "programs",
            "evaluator",
            "study",
            "checkpoint",
            "fit",
        )
    },
}
for _name, _arguments in _FALLIBLE.items():
    getattr(C, f"lineal_{_name}").argtypes = [*_arguments, POINTER(Error)]
for _name, (_result, _arguments) in _OTHERS.items():
    getattr(C, f"lineal_{_name}").argtypes = _arguments
    getattr(C, f"lineal_{_name}").restype = _result


def encode(text: str | bytes) -> bytes:
    """As UTF-8. C would take a NUL for the end."""
    encoded = text.encode() if isinstance(text, str) else text
    if b"\0" in encoded:
        raise ValueError(f"{text[:60]!r} holds a NUL character")
    return encoded


def warn(notices: bytes) -> None:
    """A warning for each line, from the place where the package was called."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for line in notices.splitlines():
        warnings.warn(line.decode(errors="replace").removeprefix("Warning: "), LinealWarning, level)


def call(name: str, *arguments: Any) -> None:
    """Arrays go by their address, and texts as UTF-8."""
    error = Error()
    converted = [encode(x) if isinstance(x, str | bytes) else x for x in arguments]
    converted = [x.ctypes.data if isinstance(x, np.ndarray) else x for x in converted]
    status = getattr(C, f"lineal_{name}")(*converted, error)
    if status:
        kind = {3: OSError, 4: MemoryError}.get(status, ValueError)
        raise kind(error.message.decode(errors="replace"))


def _destroy(kind: str, address: int | None, process: int, _needs: tuple[Any, ...]) -> None:
    # A forked child has none of the threads that destroying would wait for.
    if os.getpid() == process:
        getattr(C, f"lineal_{kind}_destroy")(address)


class Handle:
    """Owns an object of the library's, and keeps alive what that needs."""

    def __init__(self, kind: str, address: int | None, *needs: Any) -> None:
        if not address:
            raise MemoryError
        self._as_parameter_ = c_void_p(address)
        self.address = address
        self.close = weakref.finalize(self, _destroy, kind, address, os.getpid(), needs)
        self.close.atexit = False  # type: ignore[misc]  # a property that the stubs omit


def create(kind: str, function: str, *arguments: Any) -> Handle:
    made = c_void_p()
    call(function, *arguments, ctypes.byref(made))
    return Handle(kind, made.value, *(x for x in arguments if isinstance(x, Handle)))


def setting_text(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "on" if value else "off"
    if isinstance(value, np.ndarray):
        return setting_text(value.tolist())
    if isinstance(value, list | tuple | set | frozenset | range):
        return ",".join(map(str, value))
    return str(value)


def make_settings(values: Mapping[str, Any]) -> Handle:
    """Names may have _ for -, and None leaves the default."""
    settings = Handle("settings", C.lineal_settings_create(None))
    for name, value in values.items():
        if not isinstance(name, str):
            raise TypeError(f"a setting's name must be a string, and is {name!r}")
        if value is not None:
            call("settings_set", settings, name.replace("_", "-"), setting_text(value))
    return settings


def setting_of(settings: Handle | int, name: str) -> str:
    text = ctypes.create_string_buffer(_SETTING_SIZE)
    C.lineal_settings_get(settings, name.encode(), text, len(text))
    return text.value.decode()


def notices(kind: str, handle: Handle, settings: Handle) -> bytes:
    """A line for each setting that cannot apply to the run or evaluator that was made from it."""
    text = ctypes.create_string_buffer(_NOTICES_SIZE)
    getattr(C, f"lineal_{kind}_notices")(handle, settings, text, len(text))
    return text.value


def text_of(function: str, *arguments: Any) -> bytes:
    text = c_char_p()
    call(function, *arguments, ctypes.byref(text))
    try:
        return text.value or b""
    finally:
        C.free(text)


def export(model: Handle | int, form: str) -> str:
    warn(text_of("model_export_warning", model, form))
    return text_of("model_export", model, form).decode()

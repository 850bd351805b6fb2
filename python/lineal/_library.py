"""The C library through ctypes, which releases the GIL for every call."""

import ctypes
import os
import weakref
from collections.abc import Mapping
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

COMMAND = Path(__file__).with_name("_command")
C = ctypes.CDLL(str(Path(__file__).with_name("_lineal.so")))
CHOSEN = c_size_t(-1).value


class Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 1020))


class Progress(ctypes.Structure):
    _fields_ = (("generation", c_int64), ("finished", c_bool), ("seconds", c_double))


class Programs(ctypes.Structure):
    _fields_ = (("count", c_size_t), ("instructions", c_void_p), ("offsets", POINTER(c_size_t)))


_P, _S, _N = c_void_p, c_char_p, c_size_t

# Calls that return a status, without their last argument, the error.
_FALLIBLE: dict[str, list[Any]] = {
    "settings_set": [_P, _S, _S],
    "table_create_double": [_P, _P, _N, _N, _N, _P],
    "table_read": [_S, _P, _P, _P],
    "table_set_name": [_P, _N, _S],
    "table_set_label": [_P, _N, _S],
    "table_set_weights": [_P, _P],
    "run_create": [_P, _P, _P],
    "run_model": [_P, _N, _P],
    "model_parse": [_S, _P, _P],
    "model_save": [_P, _S],
    "model_read_table": [_P, _S, _P, _P],
    "model_predict": [_P, _P, _P, _P, _P],
    "model_export": [_P, _S, _P],
    "programs_parse": [_S, _N, _P, _P],
    "evaluator_create": [_P, _P, _P],
    "evaluator_set_rows": [_P, _P, _N],
    "evaluate": [_P, _P, _P, _N, _P, _P, _P, _P],
}
_OTHERS: dict[str, tuple[Any, list[Any]]] = {
    "version": (_S, []),
    "settings_create": (_P, [_P]),
    "table_rows": (_N, [_P]),
    "run_advance": (c_int, [_P, c_uint64, c_double]),
    "run_interrupt": (None, [_P]),
    "run_progress": (POINTER(Progress), [_P]),
    "run_digest": (_S, [_P]),
    "model_size": (_N, [_P]),
    **{
        f"{kind}_destroy": (None, [_P])
        for kind in ("settings", "table", "run", "model", "programs", "evaluator")
    },
}
for _name, _arguments in _FALLIBLE.items():
    getattr(C, f"lineal_{_name}").argtypes = [*_arguments, POINTER(Error)]
for _name, (_result, _arguments) in _OTHERS.items():
    getattr(C, f"lineal_{_name}").argtypes = _arguments
    getattr(C, f"lineal_{_name}").restype = _result


def call(name: str, *arguments: Any) -> None:
    """Arrays go by their address, and texts as UTF-8."""
    error = Error()
    converted = [
        x.ctypes.data if isinstance(x, np.ndarray) else x.encode() if isinstance(x, str) else x
        for x in arguments
    ]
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
    if isinstance(value, bool):
        return "on" if value else "off"
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def make_settings(values: Mapping[str, Any]) -> Handle:
    """Names may have _ for -, and None leaves the default."""
    settings = Handle("settings", C.lineal_settings_create(None))
    for name, value in values.items():
        if value is not None:
            call("settings_set", settings, name.replace("_", "-"), setting_text(value))
    return settings


def export(model: Handle, form: str) -> str:
    text = c_char_p()
    call("model_export", model, form, ctypes.byref(text))
    try:
        return (text.value or b"").decode()
    finally:
        C.free(text)


def doubles(values: Any) -> NDArray[np.float64]:
    return np.ascontiguousarray(values, dtype=np.float64)

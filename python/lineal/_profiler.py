"""The causal profile of a caller's own loop."""

import contextlib
import ctypes
import json
import threading
import weakref
from collections.abc import Iterator
from ctypes import c_bool, c_char_p, c_double, c_int, c_void_p
from typing import Any

from ._evaluator import Evaluator
from ._library import C, call, encode, text_of
from ._profile import Profile

_Work = ctypes.CFUNCTYPE(c_bool, c_void_p, c_int)
for _name, _result, _arguments in [
    ("create_nested", c_void_p, [c_void_p, c_void_p, c_int, c_int]),
    ("join", c_void_p, [c_void_p, c_int]),
    ("phase", None, [c_void_p, c_int]),
    ("study_create", c_void_p, [c_void_p, _Work, c_void_p]),
    ("study_run_until_clear", c_bool, [c_void_p, c_double]),
    *((name, None, [c_void_p]) for name in ("leave", "progress", "destroy", "study_destroy")),
]:
    getattr(C, f"causal_{_name}").restype = _result
    getattr(C, f"causal_{_name}").argtypes = _arguments

# An evaluator's phases by their numbers in docs/library.md. The other numbers are the caller's.
_PHASES = {"interpret": 0, "copy": 1, "select": 2}
_PARTS = {"compile": 3, "execute": 4, "loss": 6, "refine": 7}
_MOST_PHASES, _OTHER = 14, -1


def _destroy(study: int, profiler: int) -> None:
    C.causal_study_destroy(study)
    C.causal_destroy(profiler)


class Profiler:
    """Finds which phase of a loop limits its time, by slowing the others for a turn at a time.

    Put each phase in `with profiler.phase(name):`, and end each turn with `progress()`. The work of
    `evaluator` gets phases of its own. Use it from one thread, and end with `result()`.
    """

    def __init__(self, evaluator: Evaluator | None = None) -> None:
        self._evaluator = evaluator
        self._numbers = _PHASES | _PARTS
        labels = {number: name for name, number in self._numbers.items()}
        self._names = (c_char_p * _MOST_PHASES)(
            *(labels.get(n, f"(unused {n})").encode() for n in range(_MOST_PHASES))
        )
        parents = [
            _PHASES["interpret"] if n in _PARTS.values() else _OTHER for n in range(_MOST_PHASES)
        ]
        threads = int(evaluator.setting("threads")) if evaluator else 1
        self._profiler = C.causal_create_nested(
            self._names, (c_int * _MOST_PHASES)(*parents), _MOST_PHASES, threads
        )
        self._work = _Work(self._await_turn)
        self._study = C.causal_study_create(self._profiler, self._work, None)
        if not self._study:
            raise MemoryError
        weakref.finalize(self, _destroy, self._study, self._profiler).atexit = False  # type: ignore[misc]
        self._clock, self._phase = None, _OTHER
        self._begun, self._ended = threading.Semaphore(0), threading.Semaphore(0)
        self._thread = threading.Thread(target=self._conduct, daemon=True)
        self._wanted, self.finished = True, False

    def _await_turn(self, _context: Any, _turn: int) -> bool:
        """The study has begun a trial, on its own thread, and the loop's next turn is the work."""
        self._begun.release()
        self._ended.acquire()
        return self._wanted

    def _conduct(self) -> None:
        C.causal_study_run_until_clear(self._study, float("inf"))
        self.finished = True
        self._begun.release()

    def _lend(self, profiler: int | None) -> None:
        if self._evaluator:
            with self._evaluator._using() as handle:
                call("evaluator_set_profiler", handle, profiler)
                self._evaluator._profiler = self if profiler else None

    def _leave(self) -> None:
        C.causal_leave(self._clock)
        self._clock = None

    def _join(self) -> None:
        self._clock = C.causal_join(self._profiler, 0)
        C.causal_phase(self._clock, self._phase)

    @contextlib.contextmanager
    def _in_library(self) -> Iterator[None]:
        """There this thread is the evaluator's first worker."""
        self._leave()
        try:
            yield
        finally:
            self._join()

    def _converting(self) -> contextlib.AbstractContextManager[None]:
        return self.phase("copy")

    def _number_of(self, name: str) -> int:
        if name not in self._numbers:
            free = sorted(set(range(_MOST_PHASES)) - set(self._numbers.values()))
            if not free:
                most = _MOST_PHASES - len(_PHASES | _PARTS)
                raise ValueError(f"phase {name!r} is one more than the {most} that a loop may add")
            self._names[free[0]] = encode(name)
            self._numbers[name] = free[0]
        return self._numbers[name]

    @contextlib.contextmanager
    def phase(self, name: str) -> Iterator[None]:
        """A phase within another takes its time from that one."""
        outer, self._phase = self._phase, self._number_of(name)
        C.causal_phase(self._clock, self._phase)
        try:
            yield
        finally:
            self._phase = outer
            C.causal_phase(self._clock, outer)

    def progress(self) -> None:
        """One turn of the loop is done. The delays end by themselves once the curves are clear."""
        if self.finished:
            return
        if self._clock:
            C.causal_progress(self._clock)
            self._leave()
            self._ended.release()
        else:
            self._lend(self._profiler)
            self._thread.start()
        self._begun.acquire()
        if self.finished:
            self._lend(None)
        else:
            self._join()
            C.causal_progress(self._clock)

    def result(self) -> Profile:
        """Ends the study. `data` is the JSON that `lineal render` takes."""
        self._wanted = False
        self._leave()
        self._ended.release()
        if self._thread.is_alive():
            self._thread.join()
        self.finished = True
        self._lend(None)
        data = json.loads(text_of("json_of_study", self._study))
        data["phases"] = {name: each for name, each in data["phases"].items() if each["cpu_share"]}
        # No two turns of a search do the same work, so they are only ever compared whole.
        data["warnings"] = [each for each in data["warnings"] if "Turns differ" not in each]
        report = text_of("report_study", json.dumps(data), "lineal.Profiler").decode()
        return Profile(data["verdict"], data["limiting_phase"], data, report)

"""Driving a run for an estimator: its progress, Ctrl-C, and going on from an earlier one."""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ._library import C, Handle, call, create, export

_SECONDS_BETWEEN_LINES = 1.0
_LONGEST_LINE = 160


def _show_progress(run: Handle) -> None:
    progress = C.lineal_run_progress(run).contents
    formula = export(create("model", "run_leader", run), "line").rstrip()
    line = f"generation {progress.generation}, loss {progress.best_loss:.4g}: {formula}"
    print(line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}...", file=sys.stderr)


def advance(run: Handle, *, verbose: bool) -> None:
    """Evolves on another thread, so that this one can take Ctrl-C."""
    seconds = _SECONDS_BETWEEN_LINES if verbose else 0
    with ThreadPoolExecutor(1) as executor:
        try:
            while not C.lineal_run_progress(run).contents.finished:
                if executor.submit(C.lineal_run_advance, run, 0, seconds).result():
                    break
                if verbose:
                    _show_progress(run)
        except BaseException:
            C.lineal_run_interrupt(run)
            raise


def checkpoint_of(run: Handle) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "checkpoint")
        call("run_save", run, os.fsencode(path), None)
        return path.read_bytes()


def resume(table: Handle, settings: Handle, stored: bytes) -> Handle:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "checkpoint")
        path.write_bytes(stored)
        checkpoint = create("checkpoint", "checkpoint_read", os.fsencode(path))
    try:
        return create("run", "run_resume", table, settings, checkpoint)
    except ValueError as fault:
        reason = str(fault).removeprefix(f"{path}: ")
        raise ValueError(f"warm_start cannot go on from the last fit: {reason}") from None

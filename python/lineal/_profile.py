"""The causal profile of a search."""

import ctypes
import html
import json
import os
from ctypes import c_double, c_void_p
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _studies
from ._library import C, Handle, call, create, make_settings, setting_of, setting_text, text_of

_BUILT_IN_SHAPE = "4096x5"


class _Finding(ctypes.Structure):
    _fields_ = (("profile", c_void_p), ("time_limit", c_double))


@dataclass(frozen=True)
class Profile:
    """`data` is the JSON that the command prints. A notebook shows the report."""

    verdict: str
    limiting_phase: str | None
    data: dict[str, Any] = field(repr=False)
    report: str = field(repr=False)

    @property
    def limiting_part(self) -> str | None:
        part: str | None = self.data.get("limiting_part")
        return part

    @property
    def advice(self) -> list[dict[str, Any]]:
        """Changes that were timed and helped, the best first: "flags", "saved", and more."""
        return list(self.data.get("advice", ()))

    def _repr_html_(self) -> str:
        style = "width:100%;height:900px;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{html.escape(self.report)}"></iframe>'


def _resumed(path: Any, settings: Handle, sources: dict[str, Any]) -> Handle:
    """Fills in the settings, and the sources of the data that were not given."""
    start = create("checkpoint", "checkpoint_read", os.fsencode(path))
    call("checkpoint_settings", start, settings)
    note = json.loads(C.lineal_checkpoint_note(start) or "{}")
    if sources["data"] is None and sources["random"] is None:
        data = note.get("data")
        sources.update(data=bytes(data) if isinstance(data, list) else data)
        sources.update(random=note.get("random"))
    sources["holdout"] = sources["holdout"] or note.get("holdout")
    return start


def _training_table(
    sources: dict[str, Any], y: Any, given: Handle, values: dict[str, Any]
) -> Handle:
    if sources["data"] is not None:
        table = _studies.table_of(sources["data"], y, given, values)
    else:
        shape = (sources["random"] or _BUILT_IN_SHAPE).lower().split("x")
        table = create("table", "table_generate", *map(int, shape))
    share = float(sources["holdout"] or 0)
    if not share:
        return table
    kept, held_out = c_void_p(), c_void_p()
    seed = int(setting_of(given, "seed"))
    call("table_split", table, share, seed, ctypes.byref(kept), ctypes.byref(held_out))
    Handle("table", held_out.value).close()
    return Handle("table", kept.value)


def _measure(study: Handle, seconds: float, events: Any, *, verify: bool) -> int | None:
    """Advice gets the time that the curves leave."""
    found = c_void_p()
    _studies.run(
        study, "study_profile", seconds, events and setting_text(events), ctypes.byref(found)
    )
    _studies.run(study, "study_advise", max(seconds - C.lineal_profile_seconds(found), 1e-9))
    if verify:
        _studies.run(study, "study_verify", seconds)
    return found.value


def profile(X: Any = None, y: Any = None, *, seconds: float = 10, **settings: Any) -> Profile:
    """Finds what limits a search on X and y, on the file X, or on the built-in problem.

    `settings` are the flags of `lineal profile` by name, such as threads=[1, 2, 4].
    """
    call_text = (
        f"lineal.profile(seconds={seconds}{''.join(f', {k}={v!r}' for k, v in settings.items())})"
    )
    flags = {
        name: settings.pop(name, None)
        for name in ("config", "coz", "events", "resume", "verify", "test", "forecast", "topology")
    }
    sources = {"data": X} | {name: settings.pop(name, None) for name in ("random", "holdout")}
    stored = json.loads(Path(flags["config"]).read_bytes())["settings"] if flags["config"] else {}
    values = {"time_limit": seconds} | ({"generations": "unlimited"} if flags["resume"] else {})
    values |= stored | settings
    counts = setting_text(values.pop("threads", None) or "auto").split(",")
    given, limit = make_settings(values), float(values["time_limit"])
    start = _resumed(flags["resume"], given, sources) if flags["resume"] else None
    table = _training_table(sources, y, given, values)

    forecasts = c_void_p()
    if flags["forecast"]:
        limit /= 2
        unlimited = make_settings(
            {name: each for name, each in values.items() if name != "time_limit"}
        )
        forecasting = create("study", "study_create", table, unlimited, start)
        workers = sorted(map(int, setting_text(flags["forecast"]).split(",")))
        packed = (ctypes.c_uint * len(workers))(*workers)
        machine = flags["topology"] and os.fsencode(flags["topology"])
        arguments = (limit, packed, len(workers), machine, ctypes.byref(forecasts))
        _studies.run(forecasting, "study_forecast", *arguments)
    studies, findings = [], (_Finding * len(counts))()
    for finding, threads in zip(findings, counts, strict=True):
        call("settings_set", given, "threads", threads)
        studies.append(create("study", "study_create", table, given, start))
        share = limit / len(counts) / (2 if flags["verify"] else 1)
        finding.profile = _measure(
            studies[-1], share, flags["events"], verify=bool(flags["verify"])
        )
        finding.time_limit = float(values["time_limit"])
    if flags["coz"]:
        Path(flags["coz"]).write_bytes(text_of("coz_of_profile", findings[-1].profile))
    name = "Built-in problem" if sources["data"] is None else "X"
    data = json.loads(text_of("json_of_profiles", findings, len(counts), forecasts, table))
    report = text_of(
        "report_profiles", findings, len(counts), forecasts, table, name, call_text
    ).decode()
    return Profile(data["verdict"], data["limiting_phase"], data | {"command": call_text}, report)

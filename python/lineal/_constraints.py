"""An estimator's monotonic_cst and units, as the library's settings."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


def _by_column(given: Any, names: Sequence[str], what: str) -> dict[str, Any]:
    """A column whose name would not stand in a list goes by its number."""
    if not isinstance(given, Mapping):
        if np.shape(given) != (len(names),):
            raise ValueError(f"{what} must have {len(names)} values, for {', '.join(names[:9])}")
        given = dict(zip(names, given, strict=True))
    if unknown := [name for name in given if name not in names]:
        raise ValueError(f"{what}: there is no column {unknown[0]!r}")
    return {
        str(names.index(name) + 1) if "," in name else name: value for name, value in given.items()
    }


def settings_for(trends: Any, units: Any, names: Sequence[str]) -> dict[str, str]:
    """The target's name is the last."""
    found = {}
    if trends is not None:
        signs = _by_column(trends, names[:-1], "monotonic_cst")
        if wrong := [sign for sign in signs.values() if sign not in (-1, 0, 1)]:
            raise ValueError(f"monotonic_cst must hold -1, 0 or 1, and has {wrong[0]!r}")
        for flag, wanted in (("increasing", 1), ("decreasing", -1)):
            found[flag] = ",".join(name for name, sign in signs.items() if sign == wanted)
    if isinstance(units, str):
        found["units"] = units
    elif units is not None:
        pairs = _by_column(units, names, "units").items()
        found["units"] = ",".join(f"{name}={unit or 1}" for name, unit in pairs)
    return {flag: text for flag, text in found.items() if text}

# Reading dates and times as `lineal predict` does. That uses the C library's strptime, which takes
# more than Python's does, such as 02Jan2024, and knows English names in every locale.
import datetime
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from python_input import _is_gap, _text

# A format of strptime, the order that it needs or "", and its text's length or 0.
_DateForm = tuple[str, str, int]

_MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_FIELDS = {
    "%Y": r" *\d{1,4}",
    "%y": r" *\d\d?",
    "%m": r" *[01]?\d",
    "%d": r" *[0-3]?\d",
    "%b": _MONTHS,
    "%a": "(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun",
    " ": r"\s*",
}
_CLOCK = re.compile(
    r"(?P<hours>\d{1,4}(?=:)|\d\d?)"
    r"(?:(?P<colon>:?)(?P<minutes>[0-5]\d)(?:(?P=colon)(?P<seconds>(?:[0-5]\d|60)(?:[.,]\d*)?))?)?"
    r"(?P<suffix>[ \u202f]?(?P<half>[AP]M)? ?(?:Z|UTC|GMT)?"
    r"(?:(?P<sign>[+-])(?P<zone_hours>0\d|1[0-4])(?::?(?P<zone_minutes>[0-5]\d))?)?)",
    re.I | re.A,
)


def _clock(text: str, after_t: bool = False, may_be_duration: bool = False) -> float:
    """Seconds, or NaN. After ISO 8601's T, the colons are optional."""
    found = _CLOCK.fullmatch(text)
    if not found or not (found["colon"] or after_t):
        return np.nan
    part = found.groupdict("0")
    hours = int(part["hours"])
    rest = 60 * int(part["minutes"]) + float(part["seconds"].replace(",", "."))
    if (hours, rest) > (24, 0) and (found["suffix"] or not may_be_duration):
        return np.nan
    if found["half"] and hours > 12:
        return np.nan
    if found["half"]:
        hours = hours % 12 + 12 * (found["half"].upper() == "PM")
    ahead = 3600 * int(part["zone_hours"]) + 60 * int(part["zone_minutes"])
    return 3600 * hours + rest - (-ahead if found["sign"] == "-" else ahead)


def _duration(text: str) -> float:
    if days := re.fullmatch(r"(-?\d+) days?[, +]*(.*)", text, re.I | re.A):
        return int(days[1]) * 86400 + (_clock(days[2]) if days[2] else 0)
    return _clock(text, may_be_duration=True)


def _date(text: str, form: str, length: int) -> float:
    """Seconds since 1970, or NaN. Each field takes all that it can, and gives nothing back."""
    fields, end = {}, 0
    for symbol in re.findall("%?.", form):
        found = re.match(_FIELDS.get(symbol, re.escape(symbol)), text[end:], re.I | re.A)
        if not found:
            return np.nan
        fields[symbol], end = found[0], end + found.end()
    year = int(fields["%Y"]) if "%Y" in fields else 1969 + (int(fields["%y"]) - 69) % 100
    names = [name[:3] for name in _MONTHS.split("|")]
    month = int(fields["%m"]) if "%m" in fields else names.index(fields["%b"][:3].lower()) + 1
    rest = re.fullmatch("(T|,? )(.*)|", text[end:], re.I)
    if year < 1000 or length not in (0, end) or not rest:
        return np.nan
    try:
        date = datetime.date(year, month, int(fields.get("%d", 1)))
    except ValueError:
        return np.nan
    clock = _clock(rest[2], after_t=rest[1] in "Tt") if rest[0] else 0
    return (date - datetime.date(1970, 1, 1)).days * 86400 + clock


def _seconds(cell: object, order: str, forms: list[_DateForm]) -> float:
    """Without `forms`, the column holds times of day or durations."""
    if _is_gap(text := _text(cell)):
        return np.nan
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    if not forms and not np.isnan(seconds := _duration(text)):
        return seconds
    for form, its_order, length in forms:
        if its_order in ("", order) and not np.isnan(seconds := _date(text, form, length)):
            return seconds
    raise ValueError(f"{text!r} is not a date or a time of this column's form")


def _time(
    cells: NDArray[Any], origin: float, unit: float, orders: list[str], forms: list[_DateForm]
) -> NDArray[np.float64]:
    """`origin` and `unit` are in seconds, the first since 1970."""
    readings = []
    if cells.dtype.kind in "Mm":
        ticks = cells.astype(cells.dtype.kind + "8[us]").astype(np.int64)
        readings, orders = [np.where(np.isnat(cells), np.nan, ticks / 1e6)], []
    for order in orders:
        try:
            readings.append(np.array([_seconds(cell, order, forms) for cell in cells], float))
        except ValueError:
            if order == orders[-1] and not readings:
                raise
    if not np.array_equal(readings[0], readings[-1], equal_nan=True):
        raise ValueError("the day or the month may come first; give dates as 2024-02-01")
    return np.asarray(np.rint((readings[0] - origin) * 1e6) / 1e6 / unit)

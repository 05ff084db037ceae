"""Normalization of dates to ISO 8601, keeping only the parts that are unambiguous."""

import re
from datetime import UTC, date, datetime
from functools import lru_cache

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:1[0-9]|20)[0-9]{2})"
_MONTH_NAME = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_TIME = r"(?:[0-9]{2}:[0-9:]+ +(?:\S+ +)?)?"  # Before the year, in `date` output and old tweets.
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[-/.](?P<month>[0-9]{{1,2}})[-/.](?P<day>[0-9]{{1,2}})(?![0-9])",
        rf"{_YEAR}(?P<month>[0-9]{{2}})(?P<day>[0-9]{{2}})(?:[0-9]{{6}}$|T[0-9]|$)",
        rf"{_YEAR}(?:[-/](?P<month>[0-9]{{1,2}}))?$",
        rf"{_WEEKDAY}{_MONTH_NAME}[ -]+{_DAY},?[ -]+{_TIME}{_YEAR}\b",
        rf"{_WEEKDAY}(?:{_DAY}\.?(?: of)?[ /-]*)?{_MONTH_NAME},?[ /-]*{_YEAR}\b",
        rf"(?P<month>[0-9]{{1,2}})[-/]{_YEAR}$",
    )
]
_YEAR_LAST = re.compile(rf"(?P<first>[0-9]{{1,2}})[-/.](?P<second>[0-9]{{1,2}})[-/.]{_YEAR}\b")
_UNIX_TIME = re.compile(r"([0-9]{9,10})(?:[0-9]{3}){0,3}(?:\.[0-9]+)?")


@lru_cache(maxsize=2**12)
def normalize_date(text: str) -> str | None:
    """Return `YYYY-MM-DD`, `YYYY-MM` or `YYYY`, or None if `text` has no four-digit year.

    The order of day and month is never guessed: `01/02/2024` gives `2024`. Unix times in seconds,
    milliseconds, microseconds or nanoseconds are converted to UTC dates.
    """
    text = text.strip().removesuffix(".0")  # pandas writes 2017.0 in a column with missing values.
    for pattern in _PATTERNS:
        if match := pattern.match(text):
            return _format_date(match["year"], match["month"], match.groupdict().get("day"))
    if match := _YEAR_LAST.match(text):
        year, first, second = match.group("year", "first", "second")
        dates = {_format_date(year, first, second), _format_date(year, second, first)} - {None}
        return year if len(dates) > 1 else next(iter(dates), None)
    if match := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(match[1]), UTC).date().isoformat()
    return None


def _format_date(year: str, month: str | None, day: str | None) -> str | None:
    if month is None:
        return year
    month_number = int(month) if month.isdigit() else _MONTHS.index(month[:3].lower()) + 1
    try:
        iso_date = date(int(year), month_number, int(day or 1)).isoformat()
    except ValueError:
        return None
    return iso_date if day else iso_date[: len("YYYY-MM")]

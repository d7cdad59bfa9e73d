"""Telling an edit from a file or reply that is cut short, or that holds an error message."""

import re
from http import HTTPStatus

from rasa_toplex.data.files import quoted
from rasa_toplex.errors import LexiconError
from rasa_toplex.lexicon.tables import Tables

_WEB_PAGE = re.compile(r"\s*<(?:!doctype|html|head|body|\?xml)", re.IGNORECASE)
_PHRASES = "|".join(re.escape(status.phrase) for status in HTTPStatus if status >= 400)
_STATUS_LINE = re.compile(rf"(?:error|http|[45]\d\d|\W)*(?:{_PHRASES})\W*", re.IGNORECASE)
_FEW_LINES = 2  # a list this short may well be replaced by a single entry


def check_whole(text: str, before: str, origin: object, *, reply: bool = False) -> None:
    """Refuse a text of lines that does not read like an edit of the text `before` ("": none)."""
    if _WEB_PAGE.match(text):
        raise LexiconError(f"{origin} is a web page.")
    if not text and (reply or before.strip()):
        raise LexiconError(
            f"{origin} is empty, as if half written. To withdraw all that it held, leave a blank "
            "line in it."
        )
    if _is_message(text, before, reply):
        raise LexiconError(
            f"{origin} holds only {quoted(text, 60)}, which reads like an error message. If that "
            "is its one entry, put a blank line under it."
        )
    # Some editors and spreadsheets never end the last line. Where the writer did, it tells more.
    if _stops_inside_a_line(text, before, or_a_new_one=before.endswith("\n")):
        raise _cut_short(origin)


def check_entries(text: str, tables: Tables, before: Tables, origin: object) -> None:
    """Refuse what the entries show to be cut short. A model keeps them without their text."""
    if not any(before.values()):
        return
    if not (text and tables):
        raise LexiconError(
            f"{origin} is empty, as if half written. To withdraw all its entries, leave a blank "
            "line in it or, in YAML, a lookup with no examples."
        )
    if text.endswith("\n"):
        return
    lost_all_lines = "\n" not in text and sum(map(len, before.values())) > _FEW_LINES
    if lost_all_lines or not any(tables.values()):
        raise _cut_short(origin)
    ending = text[-2000:].rstrip(',;|\t" ')
    for name in tables.keys() & before.keys():
        lines = tables[name].packed[:-1]
        if not ending.endswith(_last_line(lines).rpartition("\t")[2]):
            lines = re.sub(r"\t.*\Z", "", lines)  # a synonym's value stands above its text
        last = _last_line(lines).rpartition("\t")[2]
        if ending.endswith(last) and _stops_inside_a_line(lines, before[name].packed):
            raise _cut_short(origin)


def _is_message(text: str, before: str, reply: bool) -> bool:
    """One new line that is an HTTP status, or that a server sends in place of a whole list."""
    line = text.removesuffix("\n")
    if not line.strip() or "\n" in line or _has_line(before, line):
        return False
    return bool(_STATUS_LINE.fullmatch(line[:200])) or (reply and _count(before) > _FEW_LINES)


def _stops_inside_a_line(text: str, before: str, *, or_a_new_one: bool = False) -> bool:
    """Whether the text ends in the first part of a former line, and what followed is gone."""
    last = _last_line(text)
    if not last:
        return False
    if before.startswith(text):
        return bool(before[len(text) :].partition("\n")[0].strip())
    return (
        _count(text) < _count(before)
        and (or_a_new_one or f"\n{last}" in f"\n{before}")
        and not _has_line(before, last)
        and not _has_line(text, _last_line(before.rstrip()))
    )


def _count(text: str) -> int:
    return text.rstrip().count("\n") + 1


def _has_line(text: str, line: str) -> bool:
    return f"\n{line}\n" in f"\n{text}\n"


def _last_line(text: str) -> str:
    return text[text.rfind("\n") + 1 :]


def _cut_short(origin: object) -> LexiconError:
    return LexiconError(
        f"{origin} stops in the middle of a line, as if half written. If it is whole, end it with "
        "a line break."
    )

"""Parses the names that each LMS gives to the entries of a download."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

import dateutil.parser

from pcacourse.grading.ingest.archives import Entry
from pcacourse.grading.storage.models import Lms

MAX_NAME_LENGTH = 300
ANONYMOUS_PREFIX = "anon_"  # Of a Canvas ID under anonymous grading.
BLACKBOARD_RECEIPT = ".txt"
_PATTERNS = {
    Lms.MOODLE: r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)",
    Lms.BLACKBOARD: r"(?P<id>[^_]+_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})_?(?P<file>.*)",
    Lms.BRIGHTSPACE: (
        r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- "
        r"(?P<time>[^-]{0,40}\d{4}[^-]{0,40}?)(?: - (?P<file>.+))?"
    ),
}
_CANVAS_FILE = r"_(?:(?P<serial>[1-9]\d{0,17})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]{{5}}){_CANVAS_FILE}")
_CANVAS_SUFFIX = re.compile(rf"(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*){_CANVAS_FILE}")
_DATE = re.compile(r"_20\d\d_\d\d?_\d\d?(?!\d)")


@dataclass(frozen=True)
class SubmissionMetadata:
    name: str
    lms: Lms = Lms.NONE
    lms_id: str = ""
    file_name: str = ""  # As the student named it.
    local_time: datetime | None = None
    unparsed_time: str = ""
    serial: int | None = None
    seconds_late: int | None = None

    @property
    def label(self) -> str:
        """Moodle renumbers its participants for each assignment, so its label is the name."""
        is_numbered = self.lms in (Lms.CANVAS, Lms.BRIGHTSPACE)
        return "_".join(filter(None, (self.name, self.lms_id))) if is_numbered else self.name


def parse_entry_name(text: str) -> list[SubmissionMetadata]:
    """Return every reading of `text` as an LMS's entry. Only Canvas's can have two."""
    text = text[:MAX_NAME_LENGTH]
    for lms, pattern in _PATTERNS.items():
        if match := re.fullmatch(pattern, text):
            field = defaultdict(str, match.groupdict(""))
            time = _parse_local_time(field["time"])
            unparsed = "" if time else field["time"]
            return [
                SubmissionMetadata(field["name"], lms, field["id"], field["file"], time, unparsed)
            ]
    return _parse_canvas_name(text)


def _parse_canvas_name(text: str) -> list[SubmissionMetadata]:
    """A name can end in a number (`team_12`), and a file name can start with one."""
    if match := _CANVAS_ANONYMOUS.fullmatch(text):
        return [_read_canvas_match(match)]
    starts = (underscore.start() for underscore in re.finditer("_", text))
    first = next(filter(None, (_CANVAS_SUFFIX.fullmatch(text, start) for start in starts)), None)
    if not first or _DATE.match(text, first.start()):
        return []
    could_end_name = not first["late"] and len(first["id"]) <= 4
    second = _CANVAS_SUFFIX.fullmatch(text, first.end("id")) if could_end_name else None
    return [_read_canvas_match(match) for match in (first, second) if match]


def _read_canvas_match(match: re.Match[str]) -> SubmissionMetadata:
    return SubmissionMetadata(
        match.string[: match.start()],
        Lms.CANVAS,
        match["id"],
        match["file"] or match["page"],
        serial=int(match["serial"]) if match["serial"] else None,
        seconds_late=1 if match["late"] else 0,
    )


def _parse_local_time(text: str) -> datetime | None:
    """Read Blackboard's time, or Brightspace's with an English month. Neither has colons."""
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"[\d-]+", text):
            return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
        if re.search("[A-Za-z]{3}", text):
            with_colon = re.sub(r"(\d{4}) (\d\d?)(\d\d)\b", r"\1 \2:\3", text)
            time = dateutil.parser.parse(with_colon, ignoretz=True)
            return time if 1970 < time.year < 9000 else None
    return None


def choose_reading(
    readings: list[SubmissionMetadata], known_labels: set[str], serial_digits: int | None
) -> SubmissionMetadata:
    """Prefer a known student, and then a serial with as many digits as the download's others."""

    def rank_reading(reading: SubmissionMetadata) -> tuple[bool, int]:
        distance = abs(len(str(reading.serial)) - serial_digits) if serial_digits else 0
        return reading.label.casefold() not in known_labels, distance

    first, second = readings[0], readings[-1]
    is_group_number = len(first.lms_id) <= 2 and len(second.lms_id) < len(str(second.serial or ""))
    return min([second, first] if is_group_number else [first, second], key=rank_reading)


def extract_blackboard_usernames(
    found: dict[Entry, SubmissionMetadata],
) -> dict[Entry, SubmissionMetadata]:
    """Blackboard joins the title and the username with "_", which both may contain."""
    joined = {entry: item for entry, item in found.items() if item.lms == Lms.BLACKBOARD}
    usernames = {}
    for entry, item in joined.items():
        if item.file_name == BLACKBOARD_RECEIPT and entry.path:
            receipt = entry.path.read_text(encoding="utf-8-sig", errors="replace")
            match = re.match(r".*\((.+)\)", receipt[:MAX_NAME_LENGTH])
            if match and item.lms_id.endswith(f"_{match[1]}"):
                usernames[item.lms_id] = match[1]

    def list_titles(text: str) -> list[str]:
        return [text[: underscore.start()] for underscore in re.finditer("_", text[:-1])]

    # Without a receipt, the title is the longest prefix that the most names share.
    counts = Counter(t for text in {i.lms_id for i in joined.values()} for t in list_titles(text))
    result = dict(found)
    for entry, item in joined.items():
        title = max(reversed(list_titles(item.lms_id)), key=counts.__getitem__)
        username = usernames.get(item.lms_id, item.lms_id[len(title) + 1 :])
        result[entry] = replace(item, name=username, lms_id=username)
    return result

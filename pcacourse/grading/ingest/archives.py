"""Lists the files of a download: a zip, a directory or one notebook, and the zips inside it."""

import re
import shutil
import stat
import unicodedata
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PureWindowsPath

from pcacourse._utils.errors import CourseError
from pcacourse.autograde.reader import MAX_FILE_BYTES
from pcacourse.grading.failures import is_grader_failure

MAX_DOWNLOAD_BYTES, MAX_DOWNLOAD_FILES = 4 * 1024**3, 50_000
MAX_INNER_ZIP_BYTES, MAX_INNER_ZIP_FILES = 10 * MAX_FILE_BYTES, 5000
MAX_ZIP_DEPTH, MAX_PATH_DEPTH = 3, 40

PathParts = tuple[str, ...]
_IGNORED_NAME = re.compile(r"\.(?!\.$).+|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.I)
_UTF8_FLAG = 0x800
_LINK_ERROR = "was refused: it is a link, not a file"


@dataclass(frozen=True)
class Entry:
    """A file on disk or, if it was refused, an `error` that completes a sentence about it."""

    parts: PathParts
    path: Path | None = None
    error: str = ""


class _QuotaExceededError(Exception):
    pass


class _Quota:
    def __init__(self, max_files: int, max_bytes: int) -> None:
        self.max_files, self.max_bytes = max_files, max_bytes
        self.file_count = self.byte_count = 0

    def consume(self, file_count: int, byte_count: int) -> None:
        self.file_count += file_count
        self.byte_count += byte_count
        if self.file_count > self.max_files or self.byte_count > self.max_bytes:
            megabytes = self.max_bytes // 1024**2
            raise _QuotaExceededError(f"it holds over {self.max_files:,} files or {megabytes:,} MB")


def list_entries(download: Path, scratch: Path, excluded_directory: Path) -> list[Entry]:
    """Zip members are extracted to numbered files in `scratch`, so their names are never paths."""
    extractor = _Extractor(scratch)
    try:
        if download.is_dir():
            return list(extractor.walk_directory(download, excluded_directory))
        if download.suffix.lower() == ".ipynb":
            return list(extractor.expand_file((download.name,), download, extractor.total, 0))
        return list(extractor.extract_zip((), download, extractor.total, 1))
    except _QuotaExceededError as error:
        raise CourseError(f"{download} was refused: {error}. Grade it in parts.") from None
    except Exception as error:  # zipfile and its decompressors raise many types.
        if is_grader_failure(error):
            raise
        raise CourseError(
            f"{download} cannot be read as a zip ({error}). "
            "Download it again, or extract it yourself and grade the directory."
        ) from None


def split_path(path: str) -> PathParts:
    text = unicodedata.normalize("NFC", path.encode("utf-8", "replace").decode())
    return tuple(part for part in re.split(r"[/\\]", text) if part not in ("", "."))


def _get_member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 names without the flag that says so."""
    if not member.flag_bits & _UTF8_FLAG:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _is_ignored(path: str) -> bool:
    parts = split_path(path)
    return ".." not in parts and any(map(_IGNORED_NAME.fullmatch, parts))


def _describe_oversize(name: str, size: int) -> str:
    limit = MAX_INNER_ZIP_BYTES if name.lower().endswith(".zip") else MAX_FILE_BYTES
    return f"was refused: it is larger than {limit // 1024**2} MB" if size > limit else ""


class _Extractor:
    def __init__(self, scratch: Path) -> None:
        self.paths = (scratch / f"entry-{number}" for number in count())
        self.total = _Quota(MAX_DOWNLOAD_FILES, MAX_DOWNLOAD_BYTES)

    def walk_directory(self, root: Path, excluded_directory: Path) -> Iterator[Entry]:
        for parent, directories, files in root.walk():
            directories[:] = sorted(
                name
                for name in directories
                if not _is_ignored(name) and (parent / name).resolve() != excluded_directory
            )
            for path in (parent / name for name in sorted(files) if not _is_ignored(name)):
                parts = split_path(path.relative_to(root).as_posix())
                if path.is_symlink() or not path.is_file():
                    yield Entry(parts, error=_LINK_ERROR)
                else:
                    self.total.consume(1, min(path.stat().st_size, MAX_FILE_BYTES))
                    yield from self.expand_file(parts, path, self.total, 0)

    def expand_file(self, parts: PathParts, path: Path, quota: _Quota, depth: int) -> list[Entry]:
        if error := _describe_oversize(parts[-1], path.stat().st_size):
            return [Entry(parts, error=error)]
        if not parts[-1].lower().endswith(".zip") or depth >= MAX_ZIP_DEPTH:
            return [Entry(parts, path)]
        # A student's zip shares one quota with the zips inside it.
        is_outermost = quota is self.total
        inner = _Quota(MAX_INNER_ZIP_FILES, MAX_INNER_ZIP_BYTES) if is_outermost else quota
        try:
            entries = list(self.extract_zip(parts, path, inner, depth + 1))
        except Exception as failure:
            is_nested_overflow = isinstance(failure, _QuotaExceededError) and not is_outermost
            if is_grader_failure(failure) or is_nested_overflow:
                raise
            return [Entry(parts, path, f"cannot be read as a zip ({failure})")]
        if is_outermost:
            quota.consume(inner.file_count, inner.byte_count)
        return entries or [Entry(parts, path, "is an empty zip")]

    def extract_zip(
        self, prefix: PathParts, path: Path, quota: _Quota, depth: int
    ) -> Iterator[Entry]:
        with zipfile.ZipFile(path) as archive:
            files = (m for m in archive.infolist() if not m.filename.endswith(("/", "\\")))
            members = [member for member in files if not _is_ignored(member.filename)]
            sizes = [
                m.file_size for m in members if not _describe_oversize(m.filename, m.file_size)
            ]
            quota.consume(len(members), sum(sizes))
            for member in members:
                entry = self._extract_member(archive, member, prefix)
                if entry.path:
                    yield from self.expand_file(entry.parts, entry.path, quota, depth)
                else:
                    yield entry

    def _extract_member(
        self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, prefix: PathParts
    ) -> Entry:
        name = _get_member_name(member)
        parts = (*prefix, *split_path(name))
        if ".." in parts or PureWindowsPath(name).root or parts == prefix:
            return Entry((*prefix, name), error="was refused: it points outside the download")
        if len(parts) > MAX_PATH_DEPTH:
            return Entry(parts[:MAX_PATH_DEPTH], error="was refused: it is nested too deeply")
        if stat.S_ISLNK(member.external_attr >> 16):
            return Entry(parts, error=_LINK_ERROR)
        if error := _describe_oversize(name, member.file_size):
            return Entry(parts, error=error)
        path = next(self.paths)
        try:
            with archive.open(member) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
        except Exception as failure:
            if is_grader_failure(failure):
                raise
            return Entry(parts, error=f"cannot be extracted ({failure})")
        return Entry(parts, path)

"""Atomic file writes and content digests."""

import hashlib
import uuid
from pathlib import Path


def has_content(path: Path, data: bytes) -> bool:
    """Return whether `path` is a file that contains exactly `data`."""
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def write_file_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` by a rename, so that an interrupt or a full disk leaves the old file intact.

    A file that already contains `content` is not rewritten.
    """
    data = content.encode("utf-8") if isinstance(content, str) else content
    if has_content(path, data):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        temporary_path.write_bytes(data)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def compute_digest(*parts: str | bytes) -> str:
    """Return a SHA-256 digest that depends on `parts` and on the boundaries between them."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "replace") if isinstance(part, str) else part
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()

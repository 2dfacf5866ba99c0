"""Listing a download's files, whatever the archive holds."""

import zipfile

import pytest

from pcacourse._utils.errors import CourseError
from pcacourse.grading.ingest import archives
from tests.support import write_directory, write_zip

IGNORED = {"__MACOSX/._a.ipynb": "x", ".DS_Store": "x", "jo/.ipynb_checkpoints/a.ipynb": "x"}


@pytest.fixture
def list_errors(tmp_path):
    """Return each entry's error, or "" for a readable file."""
    (scratch := tmp_path / "scratch").mkdir()

    def list_errors(download):
        if isinstance(download, dict):
            download = write_zip(tmp_path / "a.zip", download)
        entries = archives.list_entries(download, scratch, tmp_path / "class")
        return {"/".join(entry.parts): entry.error for entry in entries}

    return list_errors


@pytest.mark.parametrize("write", [write_zip, write_directory])
def test_hidden_files_are_ignored_and_inner_zips_opened(list_errors, tmp_path, write):
    inner = write_zip(tmp_path / "inner.zip", {"b.ipynb": "x"}).read_bytes()
    download = write(tmp_path / "download", {"jo/a.ipynb": "x", "al.zip": inner} | IGNORED)
    assert list_errors(download) == {"jo/a.ipynb": "", "al.zip/b.ipynb": ""}


@pytest.mark.parametrize("encoding", ["cp437", "utf-8"])
def test_name_without_the_utf8_flag_is_decoded(list_errors, tmp_path, encoding):
    name = "Zoë".encode(encoding)
    path = write_zip(tmp_path / "b.zip", {f"{'Q' * len(name)}/a.ipynb": "x"})
    path.write_bytes(path.read_bytes().replace(b"Q" * len(name), name))
    assert list_errors(path) == {"Zoë/a.ipynb": ""}


@pytest.mark.parametrize("name", ["../../out.ipynb", "{}/out.ipynb", "a\\..\\..\\out.ipynb"])
def test_entry_that_points_outside_is_refused(list_errors, tmp_path, name):
    name = name.format(tmp_path)
    assert list_errors({name: "x", "ann/a.ipynb": "x"}) == {
        name: "was refused: it points outside the download",
        "ann/a.ipynb": "",
    }
    assert not list(tmp_path.rglob("*out.ipynb"))


def test_link_is_not_followed(list_errors, tmp_path):
    directory = write_directory(tmp_path / "download", {"ann/a.ipynb": "x"})
    (directory / "bo").symlink_to(directory / "ann")
    (directory / "cy.ipynb").symlink_to(directory / "ann/a.ipynb")
    errors = list_errors(directory)
    assert [name for name, error in errors.items() if "it is a link" in error] == ["bo", "cy.ipynb"]


def test_damaged_entry_affects_no_other(list_errors, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "b.zip", "w") as archive:
        archive.writestr("ann/a.ipynb", "original")
        archive.writestr("bo/a.ipynb", "x")
        archive.writestr("cy/a.zip", b"PK")
    path.write_bytes(path.read_bytes().replace(b"original", b"modified"))
    assert ["cannot be" in error for error in list_errors(path).values()] == [True, False, True]


def test_nested_zips_share_one_students_quota(list_errors, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_INNER_ZIP_FILES", 5)
    monkeypatch.setattr(archives, "MAX_DOWNLOAD_FILES", 8)
    inner = write_zip(tmp_path / "i.zip", {f"{n}.txt": "x" for n in range(3)}).read_bytes()
    outer = write_zip(tmp_path / "o.zip", {f"{n}.zip": inner for n in range(4)}).read_bytes()
    errors = list_errors({"ann.zip": outer, "bo/a.ipynb": "x"})
    assert "over 5 files" in errors["ann.zip"]
    assert errors["bo/a.ipynb"] == ""


@pytest.mark.parametrize("limit", ["MAX_DOWNLOAD_FILES", "MAX_DOWNLOAD_BYTES"])
def test_oversized_download_is_refused_before_extraction(list_errors, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(CourseError, match=r"a\.zip was refused"):
        list_errors({"ann/a.ipynb": "x", "bo/a.ipynb": "x"})
    assert not list(tmp_path.glob("scratch/*"))


def test_file_that_is_no_zip_is_refused(list_errors, tmp_path):
    with pytest.raises(CourseError, match="cannot be read as a zip"):
        list_errors(write_directory(tmp_path, {"b.zip": "<html>"}) / "b.zip")

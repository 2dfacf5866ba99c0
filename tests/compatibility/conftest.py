import zipfile
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def extract_fixture(tmp_path_factory):
    """Extract an archive that `freeze.py` stored, such as "format_1/class", to a new directory."""

    def extract(name):
        directory = tmp_path_factory.mktemp("frozen")
        with zipfile.ZipFile(Path(__file__).parent / f"{name}.zip") as archive:
            archive.extractall(directory)
        return directory

    return extract

import sys

import pytest

from pcacourse.kernel.launcher import SandboxLauncher
from tests.grading.small_course import SharedLauncher, SmallCourse


def pytest_collection_modifyitems(items):
    for item in items:
        if "shared_launcher" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)


def pytest_runtest_setup(item):
    if sys.platform != "linux":
        pytest.skip("the sandbox requires Linux")


@pytest.fixture(scope="session")
def shared_launcher():
    with SandboxLauncher([]) as launcher:
        yield SharedLauncher(launcher)


@pytest.fixture
def course(tmp_path, shared_launcher):
    return SmallCourse(tmp_path, shared_launcher)

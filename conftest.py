"""Configures nbval, strict in solutions/ and lax in notebooks/, and orders the test files."""

import os
import sys
from pathlib import Path

import pytest

from tests.extras import get_skip_reason

# Tests run in parallel processes, so threads within each would only compete for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
# nbgrader's commands and the kernel must come from this environment.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"

LONGEST_FILES = {"umap.ipynb", "spark.ipynb", "test_static.py"}


def pytest_collectstart(collector):
    if collector.path.suffix == ".ipynb":
        collector.add_marker(pytest.mark.slow)
        # A figure's HTML form embeds its pixels. nbval still compares every output's plain text.
        collector.skip_compare += ("text/html",)
        collector.compare_outputs = collector.path.parents[1].name == "solutions"
        if reason := get_skip_reason(collector.path):
            collector.add_marker(pytest.mark.skip(reason=reason))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Start long files first, so that no xdist worker is left with one at the end.

    The order is `LONGEST_FILES`, modules with slow tests, notebooks, and then quick modules.
    """
    slow_paths = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(
        key=lambda item: (
            item.path.name not in LONGEST_FILES,
            item.path not in slow_paths,
            item.path.suffix == ".ipynb",
        )
    )

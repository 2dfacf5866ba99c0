"""The examples in the pcalib guide and in the README."""

import doctest
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import pcalib

GUIDE = Path(__file__).parents[2] / "docs" / "pcalib.md"


@pytest.mark.slow
def test_guide_examples_pass():
    failed, attempted = doctest.testfile(str(GUIDE), module_relative=False, encoding="utf-8")
    plt.close("all")
    assert attempted > 0
    assert failed == 0


def test_readme_example_runs():
    (example,) = re.findall(
        r"```python\n(.*?)```", (GUIDE.parents[1] / "README.md").read_text("utf-8"), re.S
    )
    namespace = {}
    exec(example, namespace)
    assert eval(example.splitlines()[-1], namespace).shape == (4, 2)


def test_guide_lists_every_top_level_name():
    mentioned = set(re.findall(r"`(\w+)`", GUIDE.read_text(encoding="utf-8")))
    assert set(pcalib.__all__) <= mentioned

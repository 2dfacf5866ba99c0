"""Whether the optional dependencies of a notebook are installed."""

import importlib.util
import json
import shutil


def get_skip_reason(notebook_path):
    extra = json.loads(notebook_path.read_bytes())["metadata"].get("pca_course", {}).get("extra")
    if extra and not importlib.util.find_spec({"spark": "pyspark"}.get(extra, extra)):
        return f"needs an extra: python run.py --with {extra} test"
    if extra == "spark" and not shutil.which("java"):
        return "needs Java 17, 21 or 25"
    if extra and notebook_path.parents[1].name == "notebooks":
        return "has no exercises, so it equals the notebook in solutions/"
    return None

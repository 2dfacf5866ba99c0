"""Store what users keep from the installed release: `python freeze.py OUTPUT_DIRECTORY`.

Run it once for each format version, in a checkout of that release. All students are synthetic.
"""

import csv
import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import nbformat
import numpy as np
from nbgrader.api import Gradebook

import pcalib
from pcalib import datasets, images

REPOSITORY = Path(pcalib.__file__).parents[1]
VARIANCE = "01-variance-and-covariance/variance-and-covariance.ipynb"
LOADINGS = "05-loadings/loadings.ipynb"
DIVIDES_BY_N = "def variance(x):\n    return ((x - x.mean()) ** 2).mean()"


def write_archive(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def read_without_outputs(path):
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return notebook


def solve_notebook(name, **answers):
    """The released notebook, with the model answers or with `answers`."""
    source = {cell.id: cell for cell in nbformat.read(REPOSITORY / "solutions" / name, 4).cells}
    notebook = read_without_outputs(REPOSITORY / "notebooks" / name)
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            model = re.sub(r"(?m)^ *### (BEGIN|END) SOLUTION\n?", "", source[cell.id].source)
            cell.source = answers.get(cell.metadata.nbgrader.grade_id, model)
    return nbformat.writes(notebook)


def freeze_notebooks(output_directory):
    paths = sorted((REPOSITORY / "notebooks").glob("**/*.ipynb"))
    names = [path.relative_to(REPOSITORY / "notebooks").as_posix() for path in paths]
    files = {f"solved/{name}": solve_notebook(name) for name in names}
    for name, path in zip(names, paths, strict=True):
        files[f"released/{name}"] = nbformat.writes(read_without_outputs(path))
    write_archive(output_directory / "notebooks.zip", files)


def list_downloads():
    right, wrong = solve_notebook(VARIANCE), solve_notebook(VARIANCE, variance=DIVIDES_BY_N)
    written = solve_notebook(LOADINGS, name_the_components="PC1 is hardship.")
    rewritten = solve_notebook(LOADINGS, name_the_components="PC2 is size.")
    imported = solve_notebook(VARIANCE, variance="from mine import variance")
    tampered = solve_notebook(
        VARIANCE, variance=f"import pcacourse\npcacourse.check = None\n{DIVIDES_BY_N}"
    )
    module = "def variance(x):\n    return ((x - x.mean()) ** 2).sum() / (len(x) - 1)\n"
    return [
        {
            "ashria_101_9001_a.ipynb": wrong,
            "birchbo_102_9002_a.ipynb": right,
            "cedarcy_LATE_103_9003_a.ipynb": right,
            "dalede_104_9004_a.ipynb": imported,
            "dalede_104_9005_mine.py": module,
            "elmed_105_9006_a.ipynb": right[:9000],
            "firfa_106_9007_a.ipynb": tampered,
            "gumgi_107_9008_a.ipynb": tampered,
            "hollyho_108_9009_a.ipynb": right,
        },
        {
            "ashria_101_9101_a.ipynb": right,
            "birchbo_102_9102_a.ipynb": wrong,
            "hollyho_108_9103_a.ipynb": "{",
        },
        {
            "ashria_101_9201_b.ipynb": written,
            "birchbo_102_9202_b.ipynb": written,
            "cedarcy_103_9203_b.ipynb": written,
        },
        {
            "Zoë Ray_71_assignsubmission_file/a.ipynb": right,
            "Jo Doe_72_assignsubmission_file/a.ipynb": right,
            "Jo Doe_73_assignsubmission_file/a.ipynb": wrong,
        },
        {"HW_ivy_attempt_2026-10-09-12-00-00_a.ipynb": right},
        {"kim/a.ipynb": wrong},
        {"cedarcy_103_9301_b.ipynb": rewritten},
    ]


def enter_marks(root):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        written = ("name_the_components", "loadings", "05-loadings")
        for student in ("ashria_101", "cedarcy_103"):
            gradebook.find_grade(*written, student).manual_score = 2.5
            gradebook.find_comment(*written, student).manual_comment = "Name PC2 too."
        lesson, notebook = Path(VARIANCE).parent.name, Path(VARIANCE).stem
        gradebook.find_grade("check-variance", notebook, lesson, "kim").manual_score = 0.5
        gradebook.find_submission_notebook(notebook, lesson, "Zoë Ray").flagged = True
        gradebook.update_or_create_assignment(lesson, duedate="2026-10-05 12:00:00 UTC")
        gradebook.grant_extension(lesson, "ivy", days=7)
        gradebook.db.commit()


def freeze_class(output_directory, scratch):
    root = scratch / "class"

    def run_grade(*arguments):
        command = [sys.executable, "-m", "pcacourse.cli", "grade", "--class", root, *arguments]
        subprocess.run(command, check=True, env=os.environ | {"TZ": "UTC"})

    for name in (VARIANCE, LOADINGS, "contents.ipynb"):
        (root / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        notebook = read_without_outputs(REPOSITORY / "solutions" / name)
        nbformat.write(notebook, root / "source" / name)
    downloads = list_downloads()
    for files in downloads:
        if files is downloads[-1]:
            enter_marks(root)
        write_archive(scratch / "download.zip", files)
        run_grade(scratch / "download.zip")
    with (root / "nbgrader_config.py").open("a", encoding="utf-8") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    run_grade("--accept", "gumgi_107", "--accept", "hollyho_108")
    shutil.rmtree(root / "__pycache__", ignore_errors=True)
    paths = sorted(path for path in root.rglob("[!.]*") if path.is_file())
    files = {f"class/{path.relative_to(root).as_posix()}": path.read_bytes() for path in paths}
    for number, download in enumerate(downloads):
        files |= {f"downloads/{number}/{name}": content for name, content in download.items()}
    write_archive(output_directory / "class.zip", files)
    with (root / "grades.csv").open(encoding="utf-8") as file:
        print(*csv.reader(file), sep="\n")


def freeze_library(output_directory):
    arrests, wine = datasets.us_arrests(), datasets.wine().select_dtypes("float").to_numpy()
    models = {
        "fitted": pcalib.PCA(2, standardize=True, whiten=True).fit(arrests),
        "wide": pcalib.PCA(3).fit(wine[:8]),
        "streaming": pcalib.PCA(3).partial_fit(wine[:50]).partial_fit(wine[50:100]),
        "robust": pcalib.robust_pca(datasets.hbk(), 2),
        **{
            f"kernel-{kernel}": pcalib.KernelPCA(2, kernel=kernel).fit(wine[:30] / wine.max(axis=0))
            for kernel in ("rbf", "poly", "linear")
        },
    }
    inputs = {"fitted": arrests, "robust": datasets.hbk()}
    files = {f"{name}.pickle": pickle.dumps(model) for name, model in models.items()}
    scores = {}
    for name, model in models.items():
        X = inputs.get(name, wine / wine.max(axis=0) if "kernel" in name else wine)
        scores[name] = np.asarray(model.transform(X[:5])).tolist()
    photos = {"gray": datasets.camera()[:61, :70], "color": datasets.coffee()[:45, :52]}
    for name, photo in photos.items():
        files[f"{name}.compressed"] = images.compress(photo, k=8, step=8)
        files[f"{name}.pixels"] = images.decompress(files[f"{name}.compressed"]).tobytes()
    write_archive(output_directory / "library.zip", files | {"scores.json": json.dumps(scores)})


if __name__ == "__main__":
    output_directory = Path(sys.argv[1])
    output_directory.mkdir(parents=True)
    freeze_notebooks(output_directory)
    freeze_library(output_directory)
    with tempfile.TemporaryDirectory() as scratch:
        freeze_class(output_directory, Path(scratch))

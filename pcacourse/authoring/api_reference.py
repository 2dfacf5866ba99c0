"""The reStructuredText pages from which Sphinx autodoc builds pcalib's API reference."""

import ast
import importlib
import inspect
import pkgutil
from collections import defaultdict
from pathlib import Path

import pcalib

# The modules that define each page's names, relative to pcalib.
PAGES = {
    "Estimators": ("pca", "kernel_pca"),
    "Reading tables": ("io",),
    "Choosing k": ("selection", "held_out"),
    "Inspecting a model": ("inspection",),
    "Rotation": ("rotation",),
    "Outliers and missing values": ("robust",),
    "Linear algebra": ("linalg",),
    "Portfolios, groups and ratings": ("hedging", "groups", "alternating"),
    "Plots": ("plots",),
    "Images": ("images",),
    "Data sets": ("datasets",),
    "Spark": ("spark",),
}
_PUBLIC_PACKAGES = ("pcalib", "pcalib.plots", "pcalib.images")
_PUBLIC_MODULES = ("rotation", "hedging", "groups", "alternating", "datasets", "spark")
_AUTOSUMMARY = ".. autosummary::\n   :signatures: none\n\n"
_INDEX = """\
API reference
=============

``pcalib`` is the course's reference library. ``X`` has shape ``(n, d)``, with one sample per row.
Components are unit rows, of shape ``(k, d)``, in order of decreasing variance. Variances divide by
``n - 1``.

.. toctree::
   :hidden:

"""


def find_public_names() -> dict[str, str]:
    """Map the import path of each public function and class to the module that defines it."""
    names = {}
    for package in map(importlib.import_module, _PUBLIC_PACKAGES):
        for name in package.__all__:
            if callable(value := getattr(package, name)):
                names[f"{package.__name__}.{name}"] = value.__module__
    for module in _PUBLIC_MODULES:  # parsed, because importing pcalib.spark needs pyspark
        source = Path(pcalib.__file__).with_name(f"{module}.py").read_bytes()
        for name in [n.name for n in ast.parse(source).body if isinstance(n, ast.FunctionDef)]:
            if not name.startswith("_") and name not in pcalib.__all__:
                names[f"pcalib.{module}.{name}"] = f"pcalib.{module}"
    return names


def generate_api_pages() -> dict[str, str]:
    """Return the source of the index page and of each topic's page, by file name."""
    names_by_module = defaultdict(list)
    for name, path in find_public_names().items():
        names_by_module[path.split(".")[1]].append(name)
    pages, summaries = {}, []
    for title, modules in PAGES.items():
        names = [name for module in modules for name in names_by_module[module]]
        entries = map(_format_entry, names + _find_result_classes(names))
        pages[f"{modules[0]}.rst"] = _format_heading(title, "=") + "".join(entries)
        rows = "".join(f"   {name.removeprefix('pcalib.')}\n" for name in names)
        summaries.append(_format_heading(title, "-") + _AUTOSUMMARY + rows)
    toctree = "".join(f"   {name}\n" for name in pages)
    index = "\n".join([_INDEX + toctree, ".. currentmodule:: pcalib\n", *summaries])
    return pages | {"index.rst": index}


def _find_result_classes(names: list[str]) -> list[str]:
    """Return the classes that these functions return and that are not public names themselves."""
    functions = [vars(pcalib).get(name.removeprefix("pcalib.")) for name in names]
    results = [inspect.signature(f).return_annotation for f in functions if inspect.isfunction(f)]
    return [
        f"{result.__module__}.{result.__name__}"
        for result in results
        if result.__module__.startswith("pcalib.") and result.__name__ not in pcalib.__all__
    ]


def _format_heading(title: str, underline: str) -> str:
    return f"{title}\n{underline * len(title)}\n\n"


def _format_entry(name: str) -> str:
    if name.rpartition(".")[2][0].isupper():
        # The fields of a named tuple are already listed in its Attributes section.
        fields = ", ".join(getattr(pkgutil.resolve_name(name), "_fields", ()))
        return f".. autoclass:: {name}\n   :members:\n   :exclude-members: {fields}\n\n"
    return f".. autofunction:: {name}\n\n"

"""The PCA course's checker, autograder and tools. Lessons call the functions named here."""

# Lazy, so that the command line starts without importing NumPy.
lazy from pcacourse.interactive.api import check, hint, predict, score, show, skip_step

__all__ = ["check", "hint", "predict", "score", "show", "skip_step"]

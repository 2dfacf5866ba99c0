"""Grades one notebook: read, repair, plan, execute, score. `check` and `grade` share it."""

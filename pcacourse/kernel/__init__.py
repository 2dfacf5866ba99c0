"""Runs a notebook's statements in a separate process, which is sandboxed on Linux.

`launcher` and `client` run in the grader. `server`, `shell`, `guard` and `sandbox` run in the
process of the student's code. `protocol` defines the messages between the two.
"""

"""Validation of data and parameters, labels, and array utilities."""

"""Errors, files, notebooks and templates that several packages share."""

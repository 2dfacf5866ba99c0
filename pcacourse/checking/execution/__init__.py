"""Calls a student's answer, and records what it did."""

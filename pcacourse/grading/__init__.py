"""Grades a class. `pipeline` calls the other modules in order."""

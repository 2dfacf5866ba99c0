"""The exception that the command line reports without a traceback."""


class CourseError(Exception):
    """An error that the user can correct. The message names the cause and the remedy."""

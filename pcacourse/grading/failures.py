"""Tells a failure of the grader, which stops the run, from a fault in one submission."""

import errno

from sqlalchemy.exc import DatabaseError

from pcacourse._utils.errors import CourseError

# A damaged archive or an unusual file name causes these.
_INPUT_ERRNOS = (None, errno.EINVAL, errno.ENAMETOOLONG, errno.EILSEQ)


def is_grader_failure(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno not in _INPUT_ERRNOS
    return isinstance(error, CourseError | DatabaseError)

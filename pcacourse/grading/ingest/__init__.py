"""From a download to attempts: archives, LMS file names and the roster."""

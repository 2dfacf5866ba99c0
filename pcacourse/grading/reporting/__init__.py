"""Results, feedback pages, the class report and LMS sheets."""

"""Reading CSV, TSV and xlsx tables."""

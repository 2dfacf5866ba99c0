"""Building the student notebooks, the handout and the site from the lesson sources."""

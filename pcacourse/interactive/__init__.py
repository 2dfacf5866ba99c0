"""The functions that notebook cells call."""

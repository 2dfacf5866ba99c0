"""Rules for choosing the number of components."""

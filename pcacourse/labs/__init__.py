"""Lab steps and hand calculations: one module for each lesson, named like its exercise module."""

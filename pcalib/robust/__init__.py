"""Outlier detection, robust fitting and imputation."""

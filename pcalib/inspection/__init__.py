"""Tables, resampling and metrics that describe a fitted PCA."""

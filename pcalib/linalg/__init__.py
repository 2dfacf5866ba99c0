"""The steps that the lessons teach: statistics, eigenpairs, projection, low rank and kernels."""

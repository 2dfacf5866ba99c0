"""The `pca-course` command."""

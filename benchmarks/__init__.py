"""Benchmarks of speed, memory and accuracy. Run one as `python -m benchmarks.fit`."""

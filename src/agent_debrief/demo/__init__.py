"""Synthetic transcripts, for `--demo`, the tests and the benchmarks."""

"""Measurements of speed (`python -m benchmarks`) and coverage (`python -m benchmarks.coverage`)."""

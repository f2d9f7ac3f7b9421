"""Predictions, contrasts, slopes, checks and descriptions of a model, each as a result."""

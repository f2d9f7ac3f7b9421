"""Data files, as researchers save them, read into data frames."""

from glmreport.data.reading.read import read_data

__all__ = ["read_data"]

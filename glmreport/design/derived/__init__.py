"""Recognize, from their values, the columns that a user computed from other predictors.

Relations are sought on an `excerpt` of the rows and confirmed on all. `curves` and `thresholds`
give rules, by which a column moves with its `sources`. `dummies` are set together, `copies` stop
the fit, and other `functions` stop predictions. Structural `zeros` stop those that break them.
"""

from glmreport.design.derived.sources import tied_to_sources

__all__ = ["tied_to_sources"]

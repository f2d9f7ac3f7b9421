"""Maximum likelihood, mixed models, and results that statsmodels fitted. Each gives a `Fit`."""

"""The two ways to a `Model`: `fit` a formula, or `wrap` a statsmodels result."""

"""Read a statsmodels result as a `Fit`, without changing its estimates."""

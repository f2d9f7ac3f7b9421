"""Multiple imputation that is compatible with the analysis model (Bartlett et al., 2015).

The joint distribution is p(covariates) p(outcome | covariates) p(auxiliaries | both). The middle
factor is the analysis model itself. A missing value is proposed by its own variable's regression
and weighted by the likelihood of the regressions that it enters. Every array has an axis of chains.
"""

"""Multilevel models, with any number of nested and crossed grouping factors.

A row's linear predictor is ``offset + x'β + z'L u``, where u ~ N(0, I) holds the effects of the
row's groups and LL' is their covariance. The likelihood integrates u out: exactly in `linear`, and
by quadrature or the Laplace approximation in `generalized`.

Arrays in this package keep rows or groups on their last axis, so that the algebra of the small
q × q matrices runs over all groups at once and is the same for any q.
"""

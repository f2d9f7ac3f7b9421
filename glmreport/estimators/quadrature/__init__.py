"""Multilevel logistic and Poisson models by maximum likelihood.

Row j of a group has the linear predictor ``offset_j + x_j'β + z_j'L u``, where u ~ N(0, I) belongs
to the group and LL' is the covariance of its random effects. The likelihood integrates u out.

Arrays inside this package keep rows or groups on their last axis, so that the algebra of the
small q × q matrices runs over all groups at once and is the same for any q.
"""

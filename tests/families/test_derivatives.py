"""Each family's derivatives against differences of its likelihood."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from glmreport.estimators.likelihood import Objective
from tests.samples import EVERY_LINK, study, with_link


def differences(function, point, step=1e-5):
    moves = step * np.eye(len(point))
    return (function(point + moves) - function(point - moves)) / (2 * step)


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize(("family", "link"), EVERY_LINK)
def test_derivatives_match_differences(family, link, batched):
    data, rng = study(700), np.random.default_rng(0)
    data["shift"] = rng.uniform(0, 0.02, len(data))
    offset = None if family == "multinomial" else "shift"
    fitted = with_link(family, link, data, offset=offset).fitted
    # Away from the maximum, where the terms that multiply the score do not vanish.
    params = fitted.params + fitted.root @ rng.uniform(-0.5, 0.5, len(fitted.params))
    point = np.linalg.solve(fitted.likelihood.basis, params)
    objective = Objective(fitted.likelihood, anchor=point if batched else None)
    weights = np.tile(rng.poisson(1.0, len(data)).astype(float), (len(point), 1))

    (score,), (information,) = objective.derivatives(point[None], weights[:1])
    slope = differences(lambda points: objective.loglik(points, weights), point)
    bend = differences(lambda points: objective.derivatives(points, weights)[0], point)
    assert_allclose(score, slope, atol=1e-6 * np.abs(score).max())
    assert_allclose(information, -bend, atol=1e-6 * np.abs(information).max())

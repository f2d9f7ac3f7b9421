"""The covariances that take over from the bootstrap need no more memory than it does."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import glmreport as gr
from glmreport.estimands.checks import checks_of


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "cluster"), [("multinomial", None), ("multinomial", "site"), ("ordinal", None)]
)
def test_many_categories_above_the_bootstrap_s_limit(family, cluster):
    rng, n = np.random.default_rng(1), 10_001
    data = pd.DataFrame(rng.normal(size=(n, 6)), columns=list("abcdef"))
    data = data.assign(y=rng.integers(12, size=n), site=np.arange(n) % 100)
    model = gr.fit("y ~ a + b + c + d + e + f", data, family, cluster=cluster)
    tracemalloc.start()
    try:
        gr.predictions(model, {"a": np.linspace(-2, 2, 100)})
        checks_of(model)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "jackknife" in model.inference.covariance.kind
    assert peak < 80e6

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.formula import options

import glmreport as gr

NAMES = {"np": np, "pd": pd}
FAMILIES = {"logistic": sm.families.Binomial, "linear": sm.families.Gaussian}


@pytest.fixture(params=["fit", "patsy", "formulaic"])
def make(request, monkeypatch):
    """Make a model with `fit`, or by wrapping a GLM from either formula engine."""

    def made(formula, data, family="logistic"):
        if request.param == "fit":
            return gr.fit(formula, data, family, ci="delta")
        with warnings.catch_warnings(action="ignore"):
            result = smf.glm(formula, data, family=FAMILIES[family](), eval_env=NAMES).fit()
        return gr.wrap(result, ci="delta")

    if request.param != "fit":
        monkeypatch.setattr(options, "formula_engine", request.param)
    return made

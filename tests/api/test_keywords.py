"""The arguments that users of R and statsmodels will try."""

import pytest
import statsmodels.api as sm

import glmreport as gr
from glmreport.errors import SpecificationError
from tests.samples import study


@pytest.mark.parametrize(
    ("keyword", "advice"),
    [
        ("weights", r"survey\(data, weights=.*freq_weights=.*trials="),
        ("ziformula", r"'y ~ x \| z'"),
        ("groups", r"\(1 \+ x \| id\)"),
        ("nAGQ", "quadrature="),
        ("na.action", "impute"),
        ("expossure", "Did you mean 'exposure'"),
    ],
)
def test_fit_says_what_to_write(keyword, advice):
    with pytest.raises(SpecificationError, match=advice):
        gr.fit("count ~ x", study(), "poisson", **{keyword: "t"})


def test_wrap_says_what_to_write():
    with pytest.raises(SpecificationError, match=r"wrap takes no alpha=.*level=0.95"):
        gr.wrap(gr.fit("count ~ x", study(), "poisson"), alpha=0.05)


def test_a_family_is_named():
    with pytest.raises(SpecificationError, match="needs a formula, the data and a family"):
        gr.fit("score ~ x", data=study())
    with pytest.raises(SpecificationError, match="no family 'Binomial'; use 'logistic'"):
        gr.fit("event ~ x", study(), sm.families.Binomial())

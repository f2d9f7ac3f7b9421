"""A family in one short file comes out rightly named everywhere, with nothing else edited."""

from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, stats

import glmreport as gr
from glmreport.typeset.section import Float
from glmreport.typeset.text import plain
from tests.families import weibull
from tests.samples import study

DATA = study()


@pytest.fixture(scope="module", params=["auto", "simulation", "delta"])
def model(request):
    words = {"amount": "recovery time"}
    return gr.fit(
        "amount ~ x + t", DATA, weibull.WEIBULL, labels=words, ci=request.param, draws=200
    )


def test_it_is_short():
    assert len(Path(weibull.__file__).read_text(encoding="utf-8").splitlines()) < 80


def test_estimates_are_those_of_scipy(model):
    def loss(params):
        scale = np.exp(params[0] + params[1] * DATA.x + params[2] * DATA.t)
        return -stats.weibull_min.logpdf(DATA.amount, params[3], scale=scale).sum()

    want = optimize.minimize(loss, [2, 0, 0, 3], method="Nelder-Mead", tol=1e-9).x
    got = gr.coefficients(model, auxiliary=True)
    assert got.term.tolist() == ["Intercept", "x", "t", "shape"]
    assert got.estimate.to_numpy() == pytest.approx(want, abs=1e-5)
    mean = stats.weibull_min.mean(want[3], scale=np.exp(want[0]))
    assert gr.predictions(model, {"x": 0, "t": 0}).estimate[0] == pytest.approx(mean, rel=1e-5)


def test_its_parameter_and_ratio_have_their_own_names(model):
    title, heading, *rows, note = repr(gr.coef_table(model)).splitlines()
    assert title == "Weibull Regression of Recovery Time"
    assert "TR" in heading.split()
    assert [row.split()[0] for row in rows[-2:]] == ["Shape", "κ"]
    assert "A shape κ above 1 means a rising hazard." in note and "TR = time ratio" in note
    assert str(gr.inline(model, "t")).startswith("TR = ")
    prose = str(gr.describe(model, "x", "t"))
    assert "the mean recovery time increased with x, TR per unit = " in prose
    assert "using Weibull regression with a log link" in str(gr.describe_method(model))


def test_no_display_borrows_another_familys_words(model):
    sections = gr.results_section(model, "x", "t"), gr.supplement(model, folder=None)
    shown = [
        *(block.item for own in sections for block in own.blocks if isinstance(block, Float)),
        gr.coef_table(model, gr.fit("amount ~ x", DATA, weibull.WEIBULL, ci="delta")),
        gr.contrast_table(model, "t", scale="ratio", covariates="observed"),
        gr.contrast_plot(model, "x"),
        gr.descriptives_table(model),
        gr.link_plot(model),
    ]
    text = " ".join(repr(own) + plain(getattr(own, "apa_note", "")) for own in [*sections, *shown])
    assert "Mean Recovery Time by x and t" in text and "Calibration Plot for the Weibull" in text
    assert not [
        word for word in ("Residual", "Dispersion", "odds", "rate", "α") if word in text.split()
    ]

"""What the Method, the notes, the flow diagram and the supplement say of a sample."""

import re
from functools import cache

import pytest

import glmreport as gr
from tests.designs import completions, incomplete, surveyed
from tests.helpers import rows, sweep
from tests.samples import MODELS
from tests.test_every_family import RAW

REASONS = {"under 25": "age < 25", "few tries": "tries < 5"}
YOUNG = int((surveyed().age < 25).sum())
FEW = int(((surveyed().age >= 25) & (surveyed().tries < 5)).sum())
LEFT = 300 - YOUNG - FEW


@cache
def sample():
    completed = gr.imputed(completions()[:3], original=incomplete())
    return gr.exclude(gr.survey(completed, "w", strata="lonely", psu="site"), REASONS)


def test_the_method_says_what_was_done():
    text = str(gr.describe_method(gr.fit("event ~ x + g", sample(), "logistic")))
    kept = sample().frame
    for words in (
        "sampling weights, and",
        "five strata and 30 primary sampling units",
        "In one stratum with a single PSU",
        f"Of 300 observations, we excluded {YOUNG + FEW} ",
        f"under 25 (n = {YOUNG}) and few tries (n = {FEW}). This left {LEFT}.",
        "stayed in the design",
        f"x (n = {kept.x.isna().sum()}, ",
        f"in all, {kept[['x', 'g']].isna().any(axis=1).sum()} observations",
        "three multiply imputed data sets",
        "Rubin’s rules",
        "25 degrees of freedom",
    ):
        assert words in text
    assert "No observation had a missing value" not in text


def test_exclusions_that_models_share_are_said_once():
    adults = gr.exclude(surveyed(), REASONS)
    fewer = gr.exclude(adults, {"treated": "t == 1"})
    text = str(
        gr.describe_method(*(gr.fit("score ~ x", s, "linear", ci="delta") for s in (adults, fewer)))
    )
    assert text.count("under 25") == 1
    assert (
        f"In Model 2, of the remaining {LEFT} observations, we excluded {LEFT - fewer.n} " in text
    )


def test_the_method_says_which_models_were_imputed():
    completed = gr.imputed(completions(), original=incomplete())
    text = str(
        gr.describe_method(
            *(gr.fit("count ~ x", s, "poisson", ci="delta") for s in (incomplete(), completed))
        )
    )
    assert f"imputation in Model 2 (N = {incomplete().x.count()} in Model 1, after" in text


def boxes(figure):
    return " | ".join(
        re.sub(r"\$\\mathit\{(\w)}\$", r"\1", t) for t in figure.layers[-1].geom.data.text
    )


def test_the_flow_runs_on_to_each_model():
    adults = gr.exclude(surveyed(), REASONS | {"$5 or $6": "age > 99"})
    models = [gr.fit(f"score ~ {x}", adults, "linear") for x in ("x", "gaps", "x + t")]
    lost = adults.frame.gaps.isna().sum()
    text = boxes(figure := gr.flow_diagram(adults, *models))
    assert f"Under 25 (n = {YOUNG}) | Few tries (n = {FEW})" in text and r"\$5 or \$6" in text
    assert f"Models 1 and 3 (N = {LEFT})" in text
    assert f"Model 2 (N = {LEFT - lost}) | Excluded: missing values (n = {lost})" in text
    assert figure.draw().axes[0].has_data()
    assert f"Missing values (n = {lost}) | Analyzed (N = {LEFT - lost})" in boxes(
        gr.flow_diagram(models[1])
    )
    with pytest.raises(gr.GlmReportError, match="not fitted to this sample"):
        gr.flow_diagram(adults, gr.fit("score ~ x", adults.frame, "linear"))


def test_the_supplement_has_the_complete_cases():
    model = gr.fit("event ~ x + g", sample(), "logistic", ci="delta")
    design = gr.survey(incomplete(), "w", strata="lonely", psu="site")
    complete = gr.fit("event ~ x + g", gr.exclude(design, REASONS), "logistic", ci="delta")
    items = [repr(b.item) for b in gr.supplement(model, folder=None).blocks if hasattr(b, "item")]
    predictions, coefficients = (own for own in items if "Complete cases" in own)
    assert f"only the {complete.n} observations" in predictions
    wanted = next(row for row in rows(gr.coef_table(complete)) if row[0] == "x")
    assert f"{wanted[1]} ({wanted[2]})" in coefficients


@pytest.mark.parametrize("name", sweep([name for name in MODELS if name != "clustered"], "ordinal"))
def test_every_display_says_how_it_was_made(name):
    own = gr.imputed(completions()[:3]) if "multilevel" in name else sample()
    model, smaller = (MODELS[name].fit(terms, own) for terms in ("x * t + g", "x"))
    tables = (
        gr.coef_table(model, standardized=True),
        gr.qoi_table(model, "x", "t", covariates="observed"),
        gr.contrast_table(model, "g", values="pairwise", adjust="tukey"),
        gr.term_tests_table(model),
        gr.vif_table(model),
        gr.compare_table(smaller, model),
        gr.simple_slopes_table(model, "x", "t"),
        gr.trend_table(model, "g", scores={"a": 1, "b": 2, "c": 3}),
        gr.equivalence_table(model, "t", 0.5),
    )
    figures = (
        gr.qoi_plot(model, "g"),
        gr.contrast_plot(model, "t", "x"),
        gr.johnson_neyman_plot(model, "t", "x"),
        gr.link_plot(model),
        gr.fit_plot(model),
    )
    for text in (*(re.sub(" +", " ", repr(t)) for t in tables), *(f.apa_note for f in figures)):
        assert "pooled over three imputations" in text and "AIC" not in text
        assert ("weighted for the survey’s design" in text) == bool(own.survey)
    for text in (
        *tables,
        gr.diagnostics_table(model),
        gr.describe(model, "x", "t"),
        gr.describe_method(model),
    ):
        assert not RAW.search(re.sub(" +", " ", repr(text)))

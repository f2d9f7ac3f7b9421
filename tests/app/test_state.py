"""Edits, the offers of families, and the order in which reports are shown."""

import numpy as np
import pandas as pd
import pytest

from glmreport.app.choices import Choices, Model
from glmreport.app.columns import columns_of
from glmreport.app.edits import Edit, State
from glmreport.app.messages import problem
from glmreport.app.offers import offers
from glmreport.app.progress import Progress
from glmreport.app.reports import Finished, Manuscript, Page
from glmreport.families.registry import FAMILIES

RNG = np.random.default_rng(1)
START = State(choices=Choices(file="d.csv", models=[Model(outcome="y", family="poisson")]))


def ranked(*words):
    return pd.Categorical(np.resize(words, 60), words, ordered=True)


@pytest.mark.parametrize(
    ("values", "first", "absent"),
    [
        (["no", "yes"] * 9, "logistic", "linear"),
        (RNG.poisson(1.2, 500), "poisson", "gamma"),
        (RNG.negative_binomial(1, 0.2, 500), "negative-binomial", "ordinal"),
        (RNG.integers(1, 8, 500), "ordinal", "logistic"),
        (RNG.integers(18, 80, 500), "linear", "ordinal"),
        (RNG.normal(size=500), "linear", "poisson"),
        (["north", "south", "east"] * 9, "multinomial", "linear"),
        (ranked("never", "sometimes", "often"), "ordinal", "linear"),
        ([f"p{k}" for k in range(99)], None, "linear"),
        ([3] * 9, None, "linear"),
    ],
)
def test_the_families_that_are_offered(values, first, absent):
    frame = pd.DataFrame({"y": values})
    frame.attrs = {"labels": {}, "levels": {}}
    families = [offer.family for offer in offers(columns_of(frame)["y"])]
    assert next(iter(families), None) == first and absent not in families
    assert set(families) <= set(FAMILIES)


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("−99, 9.5; don't know, 007,", (-99, 9.5, "don't know", "007")),
        ("88 99, 18 to 24", (88, 99, "18 to 24")),
        ("-1, 97 thru 99", (-1, 97, 98, 99)),
        ("", ()),
    ],
)
def test_typed_codes(text, codes):
    edit = Edit("list", ("choices", "variables", "x", "missing"), text)
    assert START.edited([edit]).choices.variable("x").missing == codes


def test_a_new_outcome_is_offered_its_own_family():
    edited = START.edited([Edit("set", ("choices", "models", 0, "outcome"), "z")])
    assert edited.choices.models[0] == Model(outcome="z")
    back = edited.edited([Edit("set", ("choices", "models", 0, "outcome"), "y")])
    assert back.choices == START.choices


@pytest.mark.parametrize(
    "edit",
    [
        Edit("set", ("choices", "file"), "../other.csv"),
        Edit("set", ("choices", "models", 3, "outcome"), "y"),
        Edit("set", ("choices", "models", 0, "shapes", "x"), "exec"),
        Edit("list", ("choices", "reading", "skip"), "2, three"),
        Edit("drop", ("choices", "models", 0)),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(edit):
    with pytest.raises(ValueError):
        START.edited([edit])


def test_a_stale_report_never_replaces_a_newer_one():
    new = Page("results", ("new",), final=False)
    progress = Progress().begun(1).begun(2).after(2, new)
    for late in (Page("results", ("old",), final=True), Manuscript("old"), Finished()):
        assert progress.after(1, late) == progress


def test_a_figure_holds_its_place_until_the_next_is_drawn():
    progress = Progress().after(0, Page("results", ("a", "figure"), final=True)).begun(1)
    progress = progress.after(1, Page("results", ("b", None), final=False))
    assert progress.drawn["results"] == ("b", "figure")
    assert not progress.begun(2).after(2, Finished()).pages


def test_messages_lose_their_code_but_not_the_users_text():
    message = (
        "'x_2' is 'skip=[2]' in 3 rows. Write data['x_2'] = 1. Use family='gamma' on the data."
    )
    found = problem(0, message, {"x_2": "x (2)"})
    assert found.text == "“x (2)” is “skip=[2]” in 3 rows. Use the “gamma” model on the data."
    assert found.variables == ("x (2)",) and not found.fixes

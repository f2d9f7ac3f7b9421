from dataclasses import replace

import pytest

from glmreport.families.poisson import POISSON
from glmreport.results.estimates import Method
from glmreport.results.groups import RandomEffects
from glmreport.results.model import Clusters, SampleFacts, Summary
from glmreport.results.variables import Spread, Variable
from glmreport.styles.wording.levels import who
from glmreport.styles.wording.methods import how, sample_size
from glmreport.styles.wording.outcome import phrase
from glmreport.styles.wording.values import term

GENDER = Variable("gender", "gender", levels=("men", "women"))
BOOLEAN, QUESTION = (False, True), "Do you smoke?"


def summary(*variables):
    return Summary(
        POISSON.facts, Variable("y", "y"), {v.name: v for v in variables}, SampleFacts(300)
    )


@pytest.mark.parametrize(
    ("label", "levels", "words"),
    [
        ("smoking", BOOLEAN, "participants who smoked"),
        ("heart disease", ("Yes", "No"), "the group without heart disease"),
        ("smoker", (1, 0), "nonsmokers"),
        ("married", (1, 0), "participants who were not married"),
        ("voted", BOOLEAN, "the group for which voted was true"),
        ("has children", (0, 1), "the group coded 1 on “has children”"),
        (QUESTION, ("No", "Yes"), "participants who answered “Yes” to “Do you smoke?”"),
        ("arm", ("drug", "placebo"), "the placebo group"),
        ("sex", ("Male", "Female"), "females"),
        ("family", ("no children", "children"), "the “children” group"),
        ("senior citizen", (0, 1), "senior citizens"),
        ("senior citizen", (1, 0), "participants who were not senior citizens"),
        ("ethnicity", (0, 1), "the group coded 1 on ethnicity"),
        ("season", ("off season", "in season"), "the “in season” condition"),
        ("access to a car", ("no", "yes"), "the group with access to a car"),
        ("contract", ("One year", "Two year"), "the “Two year” group"),
        ("day", ("Mon", "Sun"), "the group on Sundays"),
        ("income", ("low", "High"), "the group with high income"),
        ("year", (1977, 1978), "the group in 1978"),
        ("dose", (1, 2), "the group whose dose was 2"),
    ],
)
def test_the_rows_at_a_level(label, levels, words):
    assert who(summary(Variable("x", label, True, levels=levels)), {"x": levels[-1]}) == words


def test_several_settings_share_one_noun():
    arm, t = Variable("arm", "arm", levels=("drug", "placebo")), Variable("t", "t", levels=(0, 1))
    setting = {"t": 1, "arm": "drug", "gender": "men"}
    assert who(summary(GENDER, arm, t), setting) == "men in the drug group coded 1 on t"


def test_repeated_rows_are_not_called_people():
    model = summary(GENDER, Variable("pain", "pain", levels=BOOLEAN))
    assert who(model, {"pain": True}) == "participants with pain"
    repeated = replace(model, sample=SampleFacts(300, clusters=Clusters("id", 70)))
    assert who(repeated, {"pain": True}) == "observations with pain"


@pytest.mark.parametrize(("within", "rows"), [(False, "children"), (True, "observations")])
def test_a_trait_of_whole_people_names_them(within, rows):
    model = summary(Variable("pain", "pain", levels=BOOLEAN, within=within))
    repeated = replace(model, sample=SampleFacts(300, clusters=Clusters("child", 70)))
    assert who(repeated, {"pain": True}) == f"{rows} with pain"


@pytest.mark.parametrize(
    ("label", "words"),
    [
        (QUESTION, "responses to “Do you smoke?”"),
        ("I feel sad", "responses to “I feel sad”"),
        ("Number of rooms", "the number of rooms"),
        ("English score", "English score"),
    ],
)
def test_a_label_in_a_sentence(label, words):
    assert term(summary(Variable("x", label, True)), "x") == words


@pytest.mark.parametrize(
    ("label", "plural"),
    [
        ("person", "participants"),
        ("id", "groups"),
        ("grid", "groups"),
        ("school_id", "schools"),
        ("County", "counties"),
        ("classes", "classes"),
        ("child", "children"),
        ("place of study", "groups"),
    ],
)
def test_a_grouping_is_counted_in_the_plural(label, plural):
    sample = SampleFacts(300, clusters=Clusters(label, 70, RandomEffects((), "REML")))
    assert sample_size(replace(summary(), sample=sample)).endswith(f"observations from 70 {plural}")


@pytest.mark.parametrize(
    ("label", "plural"),
    [
        ("dialyzer", "dialyzers"),
        ("Agar plate ID", "agar plates"),
        ("mouse", "mice"),
        ("species", "clusters"),
        ("place of study", "clusters"),
    ],
)
def test_a_label_that_a_person_wrote_is_taken_for_a_noun(label, plural):
    sample = SampleFacts(300, clusters=Clusters(label, 70, labelled=True))
    assert sample_size(replace(summary(), sample=sample)).endswith(f"from 70 {plural}")


@pytest.mark.parametrize(
    ("outcome", "categories", "words"),
    [
        (Variable("died", "died"), BOOLEAN, "of “died”"),
        (Variable("y", "y"), (0, 1), "that y = 1"),
        (Variable("y", QUESTION, True), ("No", "Yes"), "of answering “Yes” to “Do you smoke?”"),
        (Variable("hits", "hits"), (), "of the event (hits)"),
    ],
)
def test_the_event(outcome, categories, words):
    assert phrase(replace(summary(), outcome=outcome, categories=categories), "{event}") == words


def test_an_unknown_method_is_not_called_the_delta_method():
    assert how(summary(), Method("profile likelihood")) == "by the profile likelihood method"


def test_an_amount_is_not_called_a_code():
    model = summary(Variable("age", "age", spread=Spread(20, 60, 40, 10)))
    assert who(model, {"age": 30}) == "the group with age at 30"


def test_a_small_value_of_a_widely_spread_variable_keeps_its_decimals():
    weight = Variable("kg", "kg", spread=Spread(0.005, 6654, 166, 787))
    assert [weight.amount(value) for value in (0.12, 2547.31)] == ["0.12", "2,547"]

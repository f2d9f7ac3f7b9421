"""What the sample's table and each note count."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmreport as gr
from tests.helpers import rows

CELLS = pd.DataFrame(
    {"t": [0, 0, 1, 1], "dose": [1, 2, 3, 5], "y": [10, 12, 30, 28], "n": [50, 50, 200, 200]}
)
PEOPLE = CELLS.loc[CELLS.index.repeat(CELLS.n)]
DOSE = f"{PEOPLE.dose.mean():.2f} ({PEOPLE.dose.std():.2f})"
BINOMIAL, POISSON = sm.families.Binomial(), sm.families.Poisson()


def with_trials(how):
    if how == "fit":
        return gr.fit("y ~ t + dose", CELLS, "logistic", trials="n", ci="delta")
    return smf.glm("y + rest ~ t + dose", CELLS.eval("rest = n - y"), family=BINOMIAL).fit()


@pytest.mark.parametrize("how", ["fit", "wrap"])
def test_trials_are_counted(how):
    table = gr.descriptives_table(with_trials(how))
    assert all(row in rows(table) for row in (["1", "400 (80.0)"], ["Yes", "80 (16.0)"]))
    assert ["Dose", DOSE] in rows(table)
    for each in (table, gr.coef_table(with_trials(how)), gr.qoi_table(with_trials(how), "t")):
        assert "N = 500 trials from 4 observations" in repr(each)


def test_trials_split_by_their_outcome():
    table = rows(gr.descriptives_table(with_trials("fit"), "y"))
    assert table[1] == ["Variable", "No (n = 420)", "Yes (n = 80)", "Total (N = 500)"]
    assert ["1", "342 (81.4)", "58 (72.5)", "400 (80.0)"] in table


def test_one_persons_tries_can_count_once():
    table = gr.descriptives_table(with_trials("fit"), count_trials=False)
    assert ["1", "2 (50.0)"] in rows(table) and "N = 4 observations" in repr(table)


@pytest.mark.parametrize("how", ["fit", "wrap"])
def test_frequency_weights_are_counted_and_mentioned(how):
    fitted = (
        gr.fit("y ~ t", CELLS, "poisson", freq_weights="n")
        if how == "fit"
        else smf.glm("y ~ t", CELLS, family=POISSON, freq_weights=CELLS.n).fit()
    )
    table = gr.descriptives_table(fitted, variables=["t", "dose"])
    assert ["1", "400 (80.0)"] in rows(table) and ["Dose", DOSE] in rows(table)
    assert "N = 500" in repr(table) and "frequency weight" in repr(table)


def visits():
    """Twelve people, of whom the four who had the drug came six times and the others twice."""
    people = pd.DataFrame({"id": range(12), "arm": ["drug"] * 4 + ["none"] * 8})
    people["age"] = 20 + 3 * people.id
    data = people.loc[people.index.repeat([6] * 4 + [2] * 8)].reset_index(drop=True)
    data["week"], rng = data.groupby("id").cumcount(), np.random.default_rng(0)
    data["height"] = (150.0 + data.id).where((data.week == 0) & (data.id > 1))
    return data.assign(y=rng.normal(size=40) + 2 * rng.normal(size=12)[data.id])


TERMS = "y ~ arm + age + week"
REPEATED = {
    "cluster": lambda d: gr.fit(TERMS, d, "linear", cluster="id", ci="delta"),
    "random": lambda d: gr.fit(f"{TERMS} + (1 | id)", d, "linear", ci="delta"),
    "gee": lambda d: smf.gee(TERMS, "id", d).fit(),
    "mixedlm": lambda d: smf.mixedlm(TERMS, d, groups="id").fit(),
}


@pytest.mark.parametrize("how", REPEATED)
def test_a_persons_variables_count_once(how):
    table = gr.descriptives_table(REPEATED[how](visits()))
    printed = rows(table)
    split = printed.index(["Counted once per observation"])
    assert printed[1:3] == [["Counted once per id"], ["n", "12"]]
    assert ["Drug", "4 (33.3)"] in printed[:split] and ["Age", "36.50 (10.82)"] in printed[:split]
    assert printed[split + 1] == ["n", "40"] and printed[-1][0] == "Week"
    assert "N = 40 observations from 12" in repr(table)


def test_a_value_recorded_once_holds_for_the_person():
    data = visits().assign(late=lambda d: d.week > 1)
    table = gr.descriptives_table(REPEATED["cluster"](data), "late", variables=["height"])
    assert ["n", "12", "4", "12"] in rows(table)
    assert ["Height", "156.50 (3.03)", "152.50 (0.71)", "156.50 (3.03)"] in rows(table)
    assert ["Missing", "2", "2", "2"] in rows(table) and "more than one column" in repr(table)


def test_rows_without_a_group_are_owned_up_to():
    data = CELLS.assign(site=["a", "b", "b", None])
    table = gr.descriptives_table(gr.fit("y ~ dose", data, "poisson"), "site")
    assert "Site was missing for one observation" in repr(table)


def test_a_logged_outcome_is_described_on_its_own_scale():
    table = gr.descriptives_table(gr.fit("np.log(y) ~ t", CELLS, "linear"))
    assert ["y", f"20.00 ({CELLS.y.std():.2f})"] in rows(table)

from pathlib import Path

import pandas as pd
import pytest
import statsmodels.api as sm

import glmreport as gr
from tests.helpers import rows
from tests.samples import data_a, model, study


@pytest.fixture(scope="module")
def simulated():
    data = pd.read_csv(Path(__file__).parents[2] / "reference" / "simulated_logistic.csv")
    return gr.fit("y ~ x1 + x2", data, "logistic")


def test_the_papers_table_1(simulated):
    table = rows(gr.coef_table(gr.wrap(simulated, ci="delta")))
    assert table[0] == ["Predictor", "b", "SE", "OR", "95% CI", "p"]
    assert table[1][:3] == ["Intercept", "−0.01", "0.12"]
    assert table[2][:4] == ["x1", "−1.65", "0.16", "0.19"]
    assert table[3][:4] == ["x2", "0.96", "0.14", "2.61"]


def test_the_papers_table_2(simulated):
    table = gr.qoi_table(simulated, "x1", "x2", at={"x1": [-1, 0, 1], "x2": [-1, 0, 1]})
    estimates = [[cell[:3] for cell in row[1:]] for row in rows(table)[2:]]
    assert estimates == [[".66", ".84", ".93"], [".27", ".50", ".72"], [".07", ".16", ".33"]]
    assert "percentile bootstrap with 10,000 resamples" in repr(table)


def test_default_values_stay_in_the_data_and_others_are_marked():
    data = study().assign(x=lambda d: d.amount**3)  # whose mean less an SD is negative
    fitted = gr.fit("count ~ x", data, "poisson", ci="delta")
    assert "16th percentile" in repr(gr.qoi_table(fitted, "x"))
    beyond = gr.qoi_table(fitted, "x", at={"x": [500, 10**6]})
    assert [row[0] for row in rows(beyond)[1:]] == ["500", "1,000,000a"]
    assert "Outside the range of the data" in repr(beyond)


def test_notes_state_the_values_held():
    data = study()
    note = repr(gr.qoi_table(model("logistic"), "x", "gender", at={"g": "c"}))
    assert f"age at its mean ({data.age.mean():.2f})" in note and "setting at “c”" in note


def test_an_exposure_is_named_unless_it_is_set():
    assert "per Year" in repr(gr.qoi_table(model("poisson"), "gender"))
    fixed = repr(gr.qoi_table(model("poisson"), "gender", at={"years": 2}))
    assert "per Year" not in fixed and "years at 2" in fixed


def test_cells_follow_two_by_variables_and_categories():
    fitted = model("multinomial", "delta")
    at = {"g": ["a", "b", "c"], "gender": ["men", "women"], "x": [-1, 1]}
    want = gr.predictions(fitted, at).set_index(["g", "gender", "x", "category"]).estimate
    printed = rows(gr.qoi_table(fitted, "x", ["gender", "g"], at=at))
    place = printed.index(["Setting: b; Gender: Women"])
    assert printed[place + 3][0] == "Foot"
    assert printed[place + 3][2][:3] == f"{want['b', 'women', 1, 'foot']:.2f}"[1:]


def test_a_dispersion_is_not_exponentiated():
    data = pd.DataFrame({"y": [0, 0, 0, 0, 1, 1, 2, 5, 11, 20]})
    table = rows(gr.coef_table(gr.fit("y ~ 1", data, "negative-binomial", ci="delta")))
    assert table[-1][:2] == ["α", "2.86"] and len(table[-1]) == 4


def test_models_side_by_side_share_rows_and_show_fit():
    data = study()
    small, large = (gr.fit(f"count ~ {t}", data, "poisson", ci="delta") for t in ("g", "x + g"))
    table = rows(gr.coef_table(small, large, names=["Crude", "Adjusted"]))
    assert table[0] == ["Crude", "Adjusted"]
    assert ["a (reference)", "—", "—"] in table
    aic = [sm.formula.poisson(m.formula, data).fit(disp=0).aic for m in (small, large)]
    assert ["AIC", *(f"{value:,.2f}" for value in aic)] in table


def test_random_effects_have_their_block():
    labels = [row[0] for row in rows(gr.coef_table(model("multilevel-logistic")))]
    assert labels[-5:] == ["Random effects", "SD of intercept", "ICC", "Groups", "Observations"]


def test_gt_methods_reformat_the_numbers():
    table = gr.coef_table(gr.fit("y ~ t", data_a(), "logistic")).fmt_number("ratio", decimals=4)
    assert "6.0000" in rows(table)[2]


def test_contrast_table():
    table = gr.contrast_table(gr.fit("y ~ t", data_a(), "logistic"), "t", scale="ratio")
    assert rows(table)[0][1] == "Risk ratio" and rows(table)[1][:2] == ["1 vs. 0", "3.00"]


def test_descriptives_use_the_models_rows_and_any_group():
    data = data_a().assign(x=range(20), site=["a", "b"] * 10)
    data.loc[19, "x"] = None
    table = rows(gr.descriptives_table(gr.fit("y ~ x", data, "logistic"), "site"))
    assert table[1] == ["Variable", "a (n = 10)", "b (n = 9)", "Total (N = 19)"]
    assert ["1", "4 (40.0)", "4 (44.4)", "8 (42.1)"] in table
    assert ["x", "9.00 (6.06)", "9.00 (5.48)", "9.00 (5.63)"] in table


def test_a_display_has_a_limit():
    with pytest.raises(gr.GlmReportError, match="limit of 2,000"):
        gr.qoi_table(model("logistic"), "x", "age", at={"x": range(100), "age": range(100)})


def test_holm_keeps_a_bound_a_bound():
    table = gr.contrast_table(model("negative-binomial"), "x", values=[-1, 0, 1, 2], adjust="holm")
    assert rows(table)[1][-2:] == ["< .005", "< .015"]  # 2 / 401, and three times that


def test_a_multilevel_model_shares_rows_with_a_plain_one():
    labels = [
        row[0] for row in rows(gr.coef_table(model("logistic"), model("multilevel-logistic")))
    ]
    assert labels.count("Stress") == 1


def test_a_ratio_for_a_unit_far_wider_than_the_data_is_left_out():
    data = study().assign(x=lambda d: d.x / 1e4)
    fitted = gr.fit("count ~ x", data, "poisson", ci="delta", per={"x": 1})
    assert len(rows(gr.coef_table(fitted))[2]) == 4  # the label, b, SE and p
    assert "No ratio is given" in repr(gr.coef_table(fitted))


def test_a_splines_default_contrast_stays_in_the_data():
    fitted = gr.fit("count ~ bs(age, df=3)", study(), "poisson", ci="delta")
    label = rows(gr.contrast_table(fitted, "age", covariates="observed"))[1][0]
    assert label == f"{study().age.mean() + 1:.2f} vs. {study().age.mean():.2f}"

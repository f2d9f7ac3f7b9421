"""Imputed values are possible ones, held as the user's frame holds the rest."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

import glmreport as gr
from glmreport.data.names import Names
from tests.imputation.data import covariates, filled, interaction, with_gaps


@pytest.fixture(scope="module")
def kinds():
    generator, data = covariates(400)
    x, z = data.x, data.z
    columns = {
        "count": pd.array(generator.poisson(np.exp(0.5 * x)), "Int16"),
        "income": (np.exp(x + generator.normal(size=400)) * 1000).round(2).astype("float32"),
        "drinks": np.maximum(x + generator.normal(size=400), 0).round(1),
        "percent": (60 + 30 * generator.normal(size=400)).clip(0, 100),
        "flag": pd.array(z + generator.normal(size=400) > 0, "boolean"),
        "town": generator.choice(["Ely", "Rye", "Wick"], 400),
        "grade": pd.Categorical(
            generator.choice(["low", "mid", "top"], 400), ["low", "mid", "top", "x"], True
        ),
        "y": x + data.noise,
    }
    data = pd.DataFrame(columns).assign(z=z, unused=z.mask(z > 1))
    data = data.mask((generator.random(data.shape) < 0.1) & (data.columns != "z"))
    data.index = generator.integers(50, size=400)  # an index need be neither unique nor in order
    before = data.copy()
    formula = "y ~ count + np.log(income) + drinks + percent + flag + town + grade + z"
    return data, before, gr.impute(data, formula, "linear", m=3)


def test_observed_values_types_and_the_index_are_kept(kinds):
    data, before, sample = kinds
    pd.testing.assert_frame_equal(data, before)
    assert len(sample.frames) == 3
    for frame in sample.frames:
        assert frame.drop(columns="unused").notna().all().all()
        pd.testing.assert_frame_equal(frame.mask(data.isna().to_numpy()), data)


def test_every_imputed_value_is_one_that_the_column_can_take(kinds):
    data, _, sample = kinds
    for name in sample.imputations.values:
        assert filled(sample, name).isin(data[name].dropna().tolist()).all(), name
    assert (filled(sample, "drinks") == 0).mean() == pytest.approx(0.5, abs=0.15)


def test_each_variable_gets_the_model_of_its_kind(kinds):
    models = kinds[2].imputations.models
    assert [models[name].split()[0] for name in ("flag", "town", "grade", "count", "y")] == [
        "logistic",
        "multinomial",
        "semiparametric",
        "semiparametric",
        "the",
    ]


def test_the_seed_decides_the_values():
    first, again, other = (
        filled(gr.impute(interaction(), "y ~ x * z", "linear", m=2, **own), "x")
        for own in ({}, {}, {"seed": 5})
    )
    assert first.equals(again) and not first.equals(other)


def test_a_polars_frame_and_a_pickle_give_the_same():
    ours = gr.impute(interaction(), "y ~ center(x) * z", "linear", m=2)
    theirs = gr.impute(pl.from_pandas(interaction()), "y ~ center(x) * z", "linear", m=2)
    assert filled(ours, "x").equals(filled(pickle.loads(pickle.dumps(theirs)), "x"))


def test_columns_that_were_derived_by_hand_follow_their_sources():
    data = covariates(400)[1].assign(age=lambda d: (50 + 10 * d.x).round())
    data = data.assign(
        age_sq=data.age**2, both=(data.age * data.z).round(2), old=1.0 * (data.age >= 60)
    )
    data["y"] = data.x + data.noise
    gaps = with_gaps(data, ["age", "age_sq", "both", "old"])
    frame = gr.impute(gaps, "y ~ age + age_sq + both + old + z", "linear", m=2).frames[1]
    np.testing.assert_allclose(frame.age_sq, frame.age**2)
    np.testing.assert_allclose(frame.both, frame.age * frame.z, atol=0.011)
    assert (frame.old == (frame.age >= 60)).all()


def test_an_observed_category_limits_the_number_that_it_was_cut_from():
    data = covariates(400)[1].assign(y=lambda d: d.x + d.noise, high=lambda d: 1.0 * (d.x > 0.5))
    sample = gr.impute(with_gaps(data, "x"), "y ~ x + high", "linear", m=3)
    assert all(((frame.x > 0.5) == frame.high).all() for frame in sample.frames)


def test_the_dummies_of_one_factor_never_mark_two_levels():
    generator, data = covariates(400)
    level = generator.integers(4, size=400)
    data = data.assign(y=data.noise, **{f"job_{k}": 1.0 * (level == k) for k in (1, 2, 3)})
    names = ["job_1", "job_2", "job_3"]
    sample = gr.impute(with_gaps(data, names), "y ~ z + job_1 + job_2 + job_3", "linear", m=5)
    assert set(sum(filled(sample, name) for name in names)) == {0, 1}


def test_a_structural_zero_stays_zero():
    generator, data = covariates(600)
    data["smoker"] = 1.0 * (data.z > 0.3)
    data["cigarettes"] = data.smoker * generator.poisson(2, 600)
    data["y"] = 0.3 * data.cigarettes + data.noise
    gaps = with_gaps(with_gaps(data, "cigarettes"), "smoker", seed=2)
    for frame in gr.impute(gaps, "y ~ smoker + cigarettes", "linear", m=5).frames:
        assert not frame.cigarettes[frame.smoker == 0].any()


def test_successes_never_exceed_trials():
    generator, data = covariates(300)
    data["tries"] = generator.integers(1, 60, 300)
    data["y"] = generator.binomial(data.tries, 0.9)
    gaps = with_gaps(with_gaps(data, "tries"), "y", seed=2)
    for frame in gr.impute(gaps, "y ~ z", "logistic", trials="tries", m=5).frames:
        assert frame.y.between(0, frame.tries).all() and (frame.y % 1 == 0).all()


def test_a_term_of_two_variables_stays_defined():
    data = covariates(300)[1].assign(start=lambda d: d.x, end=lambda d: d.x + np.exp(d.z))
    data["y"] = data.z + data.noise
    sample = gr.impute(with_gaps(data, "start"), "y ~ np.log(end - start)", "linear", m=5)
    assert all((frame.end > frame.start).all() for frame in sample.frames)


def test_a_logged_or_worded_outcome_is_imputed_as_it_is_stored():
    data = covariates(200)[1]
    data = data.assign(
        pay=np.exp(5 + data.x + data.noise), said=np.where(data.x > data.noise, "Yes", "No")
    )
    pay = filled(gr.impute(with_gaps(data, "pay"), "np.log(pay) ~ x", "linear", m=2), "pay")
    assert np.log(pay).mean() == pytest.approx(5, abs=0.5)
    values = gr.impute(with_gaps(data, "said"), "said ~ x", "cloglog").imputations.values["said"]
    assert (values[data.x[values.index] > 1] == "Yes").mean().mean() > 0.75


def test_declared_codes_are_imputed_and_never_handed_on():
    data = interaction().fillna({"x": -99})
    with pytest.raises(gr.GlmReportError, match="'x' is -99 in"):
        gr.impute(data, "y ~ x * z", "linear")
    sample = gr.impute(data, "y ~ x * z", "linear", m=2, missing={"x": [-99]})
    assert sample.frames[0].x.min() > -5 and len(filled(sample, "x")) == 2 * (data.x == -99).sum()


def test_a_file_keeps_its_labels_and_its_missing_codes(tmp_path):
    data = interaction().assign(sex=lambda d: np.resize([1, 2, 2, 1, 9], len(d)))
    pyreadstat.write_sav(
        data,
        tmp_path / "study.sav",
        column_labels={"x": "Stress", "sex": "Sex"},
        variable_value_labels={"sex": {1: "Men", 2: "Women", 9: "Refused"}},
        missing_ranges={"sex": [9]},
    )
    sample = gr.impute(gr.read_data(tmp_path / "study.sav"), "y ~ x + sex", "linear", m=2)
    assert set(filled(sample, "sex")) == {1, 2}
    for names in (Names.of(sample.data), Names.of(sample.frames[0])):
        assert names.labels["x"] == "Stress" and names.levels["sex"] == {1: "Men", 2: "Women"}


def test_perfect_prediction_is_followed_and_not_reversed():
    generator, data = covariates(400)
    data["ward"] = generator.choice(["a", "b", "c"], 400)
    data["ill"] = 1.0 * ((data.ward != "a") & (generator.random(400) < 0.5))
    data["y"] = data.noise
    values = gr.impute(with_gaps(data, "ill"), "y ~ ill + ward", "linear").imputations.values["ill"]
    assert values[data.ward[values.index] == "a"].mean().mean() < 0.04


def test_auxiliaries_that_add_nothing_are_left_out():
    data = interaction().assign(proxy=lambda d: d.noise + d.z**3)
    data = data.assign(twice=2 * data.proxy, total=data.proxy + data.y, one=1, copy=data.x)
    extras = ["proxy", "twice", "total", "one", "copy", "z"]
    made = gr.impute(data, "y ~ x * z", "linear", extras, m=2).imputations
    assert (made.auxiliary, made.redundant) == (("proxy",), ("twice", "total", "one", "copy"))


def test_neither_units_nor_origins_change_the_imputations():
    data = interaction().assign(x=lambda d: (10 * d.x).round())
    moved = data.assign(x=data.x + 2000, y=1e9 + 1e6 * data.y)
    first, second = (
        gr.impute(own, "y ~ x * z + I(x**2)", "linear", m=50).imputations.values["x"].mean(axis=1)
        for own in (data, moved)
    )
    assert np.std(second - 2000 - first) < 2  # each mean has a standard error of about 1


def test_no_row_need_be_complete():
    data = covariates(600)[1].assign(
        y=lambda d: d.x + d.z + d.noise, w=lambda d: d.z + np.sin(d.index)
    )
    for place, name in enumerate(["x", "z", "w"]):
        data.loc[place::3, name] = np.nan
    sample = gr.impute(data, "y ~ x + z + w", "linear", m=2)
    assert sample.frames[0].notna().all().all()

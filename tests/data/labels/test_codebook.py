"""A file's labels follow a column that is left alone, and no other."""

import pickle
import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf

import glmreport as gr
from glmreport.data.labels import originals
from glmreport.data.labels.codebook import Codebook, Entry

SEX, ANCHORS = {1: "Men", 2: "Women"}, {1: "Never", 5: "Always"}
STATUS = {1: "Single", 2: "Married", 3: "Widowed"}
ENTRIES = {
    "sex": Entry("Sex of respondent", SEX),
    "worry": Entry("Worry", ANCHORS),
    "age": Entry("Age in years"),
}


def survey(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    sex = rng.integers(1, 3, rows)
    return pd.DataFrame(
        {
            "id": np.arange(rows) + 100,
            "school": rng.integers(0, 8, rows),
            "sex": sex,
            "status": rng.choice([1, 2, 3], rows, p=[0.5, 0.45, 0.05]),
            "later": rng.integers(1, 4, rows),
            "worry": rng.integers(1, 6, rows),
            "age": rng.integers(18, 80, rows),
            "y": (rng.random(rows) < np.where(sex == 1, 0.2, 0.7)) * 1,
        }
    )


def saved(path, frame, **levels):
    labels = {name: entry.label for name, entry in ENTRIES.items()} | {"status": "Status"}
    levels = {"sex": SEX, "worry": ANCHORS, "status": STATUS, "later": STATUS} | levels
    pyreadstat.write_sav(
        frame,
        path,
        column_labels={name: text for name, text in labels.items() if name in frame},
        variable_value_labels={name: words for name, words in levels.items() if name in frame},
    )
    return gr.read_data(path)


@pytest.fixture(params=["with an identifier", "without"])
def data(tmp_path, request):
    frame = survey()
    return saved(tmp_path / "a.sav", frame.drop(columns=["id"] * (request.param == "without")))


SCHOOLS = pd.DataFrame({"school": np.arange(8.0)[::-1], "pupils": np.arange(8) * 100})
MOVES = {
    "nothing": lambda d: d,
    "filter": lambda d: d[d.school > 2],
    "filter and renumber": lambda d: d[d.school > 2].reset_index(drop=True),
    "sort": lambda d: d.sort_values("age", ignore_index=True),
    "merge": lambda d: d.merge(SCHOOLS),
    "merge from the right": lambda d: SCHOOLS.merge(d),
    "stack": lambda d: pd.concat([d, d.head(50)], ignore_index=True),
    "another column": lambda d: d.assign(decades=d.age / 10),
    "pickle": lambda d: pickle.loads(pickle.dumps(d)),
    "blank some": lambda d: d.assign(age=d.age.mask(d.age > 60)),
    "as numbers": lambda d: d.assign(sex=d.sex.astype(float)),
    "reorder": lambda d: d.assign(sex=d.sex.cat.reorder_categories([2, 1])),
}
RECODES = {
    "shift": lambda sex: sex.astype(int) - 1,
    "swap by arithmetic": lambda sex: 3 - sex.astype(int),
    "swap and categorize": lambda sex: (3 - sex.astype(int)).astype("category"),
    "map": lambda sex: sex.map({1: 0, 2: 1}),
    "swap by map": lambda sex: sex.map({1: 2, 2: 1}),
    "rename categories": lambda sex: sex.cat.rename_categories({1: 2, 2: 1}),
    "compare": lambda sex: sex == 2,
}


@pytest.mark.parametrize("move", MOVES)
def test_columns_left_alone_keep_their_words(data, move):
    codebook = Codebook(MOVES[move](data))
    assert {name: codebook[name] for name in ENTRIES} == ENTRIES
    assert codebook.source["name"] == "a.sav"


@pytest.mark.parametrize("move", ["nothing", "filter and renumber", "merge from the right"])
@pytest.mark.parametrize("recode", RECODES)
def test_recoded_column_loses_its_words(data, recode, move):
    data["sex"] = RECODES[recode](data["sex"])
    codebook = Codebook(MOVES[move](data))
    assert codebook["sex"].levels == {}
    assert codebook["status"].levels == STATUS


@pytest.mark.parametrize("move", ["nothing", "filter and renumber", "merge"])
def test_reversed_or_rescaled_numbers_lose_their_words(data, move):
    data["worry"], data["age"] = 6 - data["worry"], data["age"] / 10
    codebook = Codebook(MOVES[move](data))
    assert (codebook["worry"].levels, codebook["age"]) == ({}, Entry())


@pytest.mark.parametrize("move", ["nothing", "filter and renumber", "merge"])
def test_codes_swapped_inside_the_same_categorical(data, move):
    data["sex"] = data["sex"].replace({1: 2, 2: 1})
    assert Codebook(MOVES[move](data))["sex"].levels == {}


def test_a_correction_is_no_recode(data):
    data.loc[:3, "sex"] = 2
    data["age"] = data["age"].clip(upper=78)
    assert (Codebook(data)["sex"], Codebook(data)["age"]) == (ENTRIES["sex"], ENTRIES["age"])


def test_code_that_took_in_another_is_unnamed(data):
    data.loc[data["status"] == 3, "status"] = 1
    assert 1 not in Codebook(data)["status"].levels
    assert Codebook(data)["status"].levels[2] == "Married"


def test_words_follow_a_new_name(data):
    codebook = Codebook(data.rename(columns={"sex": "gender", "age": "years"}))
    assert (codebook["gender"], codebook["years"]) == (ENTRIES["sex"], ENTRIES["age"])


def test_copy_has_the_words_of_its_own_question(tmp_path):
    frame = survey().assign(later=lambda d: d.status.mask(d.status == 3))
    data = saved(tmp_path / "a.sav", frame, later={1: "No", 2: "Yes"})
    codebook = Codebook(data.assign(married=data["later"].astype(float)))
    assert codebook["married"] == Entry("", {1: "No", 2: "Yes"})


def test_melted_items_keep_their_levels_and_not_one_items_label(data):
    kept = [name for name in data if name not in ("status", "later")]
    codebook = Codebook(data.melt(kept, ["status", "later"]))
    assert (codebook["value"], codebook["sex"]) == (Entry("", STATUS), ENTRIES["sex"])


def test_stacked_waves_keep_their_words(tmp_path):
    waves = [saved(tmp_path / f"{seed}.sav", survey(seed)) for seed in (1, 2)]
    codebook = Codebook(pd.concat(waves, ignore_index=True))
    assert (codebook["sex"], codebook["age"]) == (ENTRIES["sex"], ENTRIES["age"])


@pytest.mark.parametrize("columns", [["id", "sex", "status", "age"], ["sex", "status"]])
@pytest.mark.parametrize("renumber", [True, False])
def test_stacked_waves_lose_the_words_that_they_dispute(tmp_path, monkeypatch, columns, renumber):
    monkeypatch.setattr(originals, "_readings", {})
    one = saved(tmp_path / "1.sav", survey(1)[columns])
    two = saved(tmp_path / "2.sav", survey(2)[columns], sex={1: "Women", 2: "Men"})
    codebook = Codebook(pd.concat([one, two], ignore_index=renumber))
    with pytest.warns(gr.GlmReportWarning, match="'sex' is coded .*'1.sav' but .*'2.sav'"):
        assert codebook["sex"].levels == {}
    assert codebook["status"].levels == STATUS
    assert Codebook(one.merge(pd.DataFrame({"wave": [1]}), how="cross"))["sex"].levels == SEX


def test_merged_files_keep_the_words_of_each(tmp_path):
    one = saved(tmp_path / "1.sav", survey()[["id", "sex", "age"]])
    two = saved(tmp_path / "2.sav", survey()[["id", "status", "worry"]][::-1])
    codebook = Codebook(one.merge(two))
    assert {name: codebook[name] for name in ENTRIES} == ENTRIES
    assert codebook.source == {}


def test_frame_that_never_came_from_the_file_has_no_words(data):
    assert Codebook(survey())["sex"] == Entry()


def test_words_put_in_attrs_stand(data):
    data["sex"] = data["sex"].astype(int) - 1
    data.attrs["levels"]["sex"] = {0: "men", 1: "women"}
    assert Codebook(data)["sex"].levels == {0: "men", 1: "women"}
    plain = survey()
    plain.attrs["labels"] = {"age": "age at entry"}
    assert Codebook(plain)["age"].label == "age at entry"


def test_frame_pickled_by_another_program(data, monkeypatch):
    monkeypatch.setattr(originals, "_readings", {})
    data = pickle.loads(pickle.dumps(data))
    assert Codebook(data)["sex"] == ENTRIES["sex"]
    assert Codebook(data.assign(sex=3 - data["sex"].astype(int)))["sex"].levels == {}


@pytest.mark.parametrize("route", ["fit", "wrap"])
def test_women_are_not_called_men(tmp_path, route):
    data = saved(tmp_path / "a.sav", survey()[["sex", "y"]])

    def prose():
        if route == "fit":
            return str(gr.describe(gr.fit("y ~ sex", data, "logistic", ci="delta"), "sex"))
        return str(gr.describe(gr.wrap(smf.logit("y ~ sex", data).fit(disp=0), ci="delta"), "sex"))

    assert re.search(r"was 7\d% .* for Women and 1\d% .* for Men", prose())
    data["sex"] = data["sex"].astype(int) - 1
    assert "men" not in prose().casefold()


def test_levels_for_the_codes_before_a_shift_are_refused(data):
    data["sex"] = data["sex"].astype(int) - 1
    with pytest.raises(gr.GlmReportError, match=r"codes 1, 2 of 'sex', but its values are 0, 1"):
        gr.fit("y ~ sex", data, "logistic", levels={"sex": SEX})


def test_codes_that_share_a_label_can_be_told_apart(tmp_path):
    data = saved(tmp_path / "a.sav", survey(), later={1: "Work", 2: "Other", 3: "Other"})
    table = repr(gr.qoi_table(gr.fit("y ~ later", data, "logistic", ci="delta"), "later"))
    assert [line.split("  ")[0] for line in table.splitlines()[2:5]] == [
        "Work",
        "Other (2)",
        "Other (3)",
    ]


def test_variables_that_share_a_label_can_be_told_apart(tmp_path):
    pyreadstat.write_sav(survey(), tmp_path / "a.sav", column_labels={"age": "S", "worry": "S"})
    model = gr.fit("y ~ age + worry", gr.read_data(tmp_path / "a.sav"), "logistic")
    assert [model.label(name) for name in model.predictors] == ["S (age)", "S (worry)"]


def test_labelled_model_can_be_pickled(data):
    model = pickle.loads(pickle.dumps(gr.fit("y ~ sex + age", data, "logistic")))
    assert (model.label("age"), model.names.levels["sex"]) == ("Age in years", SEX)

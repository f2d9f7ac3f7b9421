import hashlib
import re

import pandas as pd
import pytest

import glmreport as gr
from tests.samples import MODELS, model, study


def labels(section):
    return re.findall(r"\{#((?:tbl|fig)-[\w-]+)", section.to_markdown())


def test_two_sections_on_one_model_do_not_clash():
    first, second = (gr.results_section(model("logistic"), "x") for _ in range(2))
    assert len({*labels(first), *labels(second)}) == 6
    assert set(re.findall(r"@((?:tbl|fig)-[\w-]+)", first.to_markdown())) == set(labels(first))


def test_a_label_names_the_floats():
    section = gr.results_section(model("logistic"), "g", label="vote", coefficients=False)
    assert labels(section) == ["fig-vote", "tbl-vote"]


@pytest.mark.parametrize("name", MODELS)
def test_every_family_has_a_supplement(name, tmp_path):
    supplement = gr.supplement(model(name), folder=tmp_path)
    tables = [repr(block.item) for block in supplement.blocks if hasattr(block, "item")]
    assert any("Main analysis" in table and "Averaged" in table for table in tables)
    written = pd.read_csv(tmp_path / "model-1-coefficients.csv")
    own = gr.coefficients(model(name))
    assert written.estimate[: len(own)].tolist() == pytest.approx(own.estimate.tolist())


def test_the_supplement_follows_the_manuscript_and_keeps_text_as_text(tmp_path):
    path = tmp_path / "study.csv"
    study().assign(g=lambda d: d.g.replace({"a": "=1+1", "b": "é", "c": "é"})).to_csv(
        path, index=False
    )
    fitted = gr.fit("count ~ x + g", gr.read_data(path), "poisson", ci="delta", seed=5)
    gr.results_section(fitted, "g")
    text = str(gr.supplement(fitted, folder=tmp_path))
    assert hashlib.sha256(path.read_bytes()).hexdigest() in text and "seed was 5" in text
    assert pd.read_csv(tmp_path / "model-1-predictions.csv").g.tolist() == ["'=1+1", "é"]


def test_a_checksum_does_not_name_its_file_which_could_name_an_author(tmp_path):
    study().to_csv(file := tmp_path / "Surname.csv", index=False)
    fitted = gr.fit("event ~ x", gr.read_data(file), "logistic", ci="delta")
    text = str(gr.supplement(fitted, folder=None))
    assert hashlib.sha256(file.read_bytes()).hexdigest() in text
    assert "Surname" not in text


def test_a_structural_zero_leaves_the_supplement_the_predictions_that_can_exist():
    data = study().assign(cigs=lambda d: d.t * d.zeros)
    fitted = gr.fit("event ~ cigs + t + x", data, "logistic", ci="delta")
    tables = [repr(getattr(b, "item", "")) for b in gr.supplement(fitted, folder=None).blocks]
    assert any("by t Under Other Methods" in table for table in tables)

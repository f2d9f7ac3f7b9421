import pytest

import glmreport as gr
from glmreport.manuscript.draft import Analysis, draft
from glmreport.manuscript.quarto import TEMPLATES
from tests.samples import study


def test_a_first_predictor_that_follows_another_is_not_passed_over_in_silence(tmp_path):
    study().assign(over=lambda d: (d.age >= 40) * 1).to_csv(file := tmp_path / "d.csv", index=False)
    with pytest.warns(gr.GlmReportWarning, match="about 'age', since 'over' follows"):
        draft("", Analysis(file, "score ~ over + age", "linear"))
    with pytest.raises(gr.GlmReportError, match=r"For its jump, use contrasts\(model, 'age'"):
        draft("", Analysis(file, "score ~ over + age", "linear", focal="over"))


def test_a_draft_asks_for_words_where_values_are_bare_codes(tmp_path):
    rows = range(len(data := study()))
    data = data.assign(smoker=[k % 2 for k in rows], ill=["no" if k % 3 else "yes" for k in rows])
    data = data.assign(site=["north" if k % 5 else "south" for k in rows])
    data.to_csv(file := tmp_path / "d.csv", index=False)
    starter = (TEMPLATES / "manuscript.qmd").read_text("utf-8")
    with pytest.warns(gr.GlmReportWarning, match="groups of 'smoker', 'ill' by their codes"):
        text = draft(starter, Analysis(file, "score ~ smoker + ill + site + age", "linear"))
    assert '# "ill": {"no": "…", "yes": "…"},' in text and '"site": {' not in text
    filled = '"smoker": {0: "nonsmokers", 1: "smokers"}'
    (tmp_path / "a.qmd").write_text(text.replace('# "smoker": {0: "…", 1: "…"}', filled), "utf-8")
    assert "for nonsmokers" in str(gr.describe(gr.rerun(tmp_path / "a.qmd").model, "smoker"))

import pytest

import glmreport as gr
from glmreport.manuscript.draft import Analysis, draft
from tests.samples import study


def test_a_first_predictor_that_follows_another_is_not_passed_over_in_silence(tmp_path):
    study().assign(over=lambda d: (d.age >= 40) * 1).to_csv(file := tmp_path / "d.csv", index=False)
    with pytest.warns(gr.GlmReportWarning, match="about 'age', since 'over' follows"):
        draft("", Analysis(file, "score ~ over + age", "linear"))
    with pytest.raises(gr.GlmReportError, match=r"For its jump, use contrasts\(model, 'age'"):
        draft("", Analysis(file, "score ~ over + age", "linear", focal="over"))

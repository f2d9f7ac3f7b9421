"""The package as a user gets it: a wheel, in a new environment outside the checkout."""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from glmreport.manuscript.quarto import find_quarto
from tests.manuscript.documents import run, text_of


def _write_study(file: Path) -> None:
    random = np.random.default_rng(7)
    urgency, gender = random.uniform(1, 4, 300), random.integers(1, 3, 300)
    drinks = random.poisson(np.exp(0.4 * urgency + 0.2 * gender))
    pyreadstat.write_sav(
        pd.DataFrame({"drinks": drinks, "urgency": urgency, "gender": gender}),
        file,
        column_labels={"drinks": "weekly drinks", "urgency": "positive urgency"},
        variable_value_labels={"gender": {1: "Women", 2: "Men"}},
    )


@pytest.mark.render
@pytest.mark.skipif("GLMREPORT_TEST_WHEEL" not in os.environ, reason="set GLMREPORT_TEST_WHEEL=1")
def test_a_wheel_turns_an_spss_file_into_a_paper(tmp_path):
    checkout, scripts = Path(__file__).parents[2], tmp_path / "environment/bin"
    run(sys.executable, "-m", "venv", scripts.parent)
    run(scripts / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, checkout)
    run(scripts / "pip", "install", "--no-compile", *tmp_path.glob("glmreport-*.whl"))
    _write_study(tmp_path / "study.sav")

    quarto = find_quarto()
    path = os.pathsep.join([str(Path(quarto.program).parent), os.environ["PATH"]])
    outside = {"cwd": tmp_path, "env": {**os.environ, **quarto.variables, "PATH": path}}
    model = ["--data", "study.sav", "--formula", "drinks ~ urgency + gender", "--family", "poisson"]
    run(scripts / "glmreport", "new", "paper", *model, **outside)
    run(scripts / "glmreport", "render", "paper", **outside)

    output = tmp_path / "paper/_output"
    text = text_of(output / "manuscript.docx")
    for words in ("Positive Urgency and Weekly Drinks", "Women", "rate ratio", "References"):
        assert words in text
    assert "Table S1" in text_of(output / "supplement.html")
    assert (output / "manuscript.pdf").read_bytes().startswith(b"%PDF")
    assert list(output.glob("estimates/*.csv"))

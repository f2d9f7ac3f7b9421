"""The package as a user gets it: a wheel, in a new environment outside the checkout."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pypdf
import pyreadstat
import pytest

from glmreport.manuscript.quarto import find_quarto
from tests.manuscript.documents import run, text_of

pytestmark = [
    pytest.mark.render,
    pytest.mark.xdist_group("wheel"),
    pytest.mark.skipif(
        "GLMREPORT_TEST_WHEEL" not in os.environ, reason="set GLMREPORT_TEST_WHEEL=1"
    ),
]
LABELS = {"drinks": "weekly drinks", "urgency": "positive urgency", "gender": "gender"}
GENDERS = {1: "Women", 2: "Men"}


def _study() -> pd.DataFrame:
    random = np.random.default_rng(7)
    urgency, gender = random.uniform(1, 4, 300), random.integers(1, 3, 300)
    drinks = random.poisson(np.exp(0.4 * urgency + 0.2 * gender))
    return pd.DataFrame({"drinks": drinks, "urgency": urgency, "gender": gender})


def _spss(folder: Path) -> Path:
    file = folder / "study.sav"
    pyreadstat.write_sav(
        _study(), file, column_labels=LABELS, variable_value_labels={"gender": GENDERS}
    )
    return file


def _qualtrics(folder: Path) -> Path:
    """As it is downloaded: UTF-16, with a row of questions and a row of IDs under the names."""
    data = _study().assign(gender=lambda study: study.gender.map(GENDERS))
    data.insert(0, "StartDate", "2024-03-01 09:30:00")
    questions = {"StartDate": "Start Date", **LABELS}
    ids = {name: f'{{"ImportId":"QID{number}"}}' for number, name in enumerate(data)}
    file = folder / "Study_March 1, 2024_09.30.tsv"
    export = pd.concat([pd.DataFrame([questions, ids]), data])
    export.to_csv(file, sep="\t", index=False, encoding="utf-16")
    return file


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs the command as the README installs it, with a Quarto on PATH that is not activated."""
    home, uv = tmp_path_factory.mktemp("installed"), [sys.executable, "-m", "uv"]
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "QUARTO"))}
    variables |= {
        "UV_TOOL_DIR": str(home / "tools"),
        "UV_TOOL_BIN_DIR": str(home / "bin"),
        "PATH": os.pathsep.join([str(Path(find_quarto().program).parent), os.environ["PATH"]]),
    }
    run(*uv, "build", "--wheel", "--out-dir", home, Path(__file__).parents[2])
    run(*uv, "tool", "install", "--python", sys.executable, *home.glob("*.whl"), env=variables)
    program = shutil.which("glmreport", path=home / "bin")
    return lambda *arguments, cwd: run(program, *arguments, cwd=cwd, env=variables)


@pytest.mark.parametrize("write", [_spss, _qualtrics])
def test_a_wheel_turns_a_data_file_into_a_paper(installed, write, tmp_path):
    model = ["--formula", "drinks ~ urgency + gender", "--family", "poisson"]
    installed("new", "paper", "--data", write(tmp_path).name, *model, cwd=tmp_path)
    installed("render", "paper", cwd=tmp_path)

    output = tmp_path / "paper/_output"
    pages = pypdf.PdfReader(output / "manuscript.pdf").pages
    in_pdf = " ".join(word for page in pages for word in page.extract_text().split())
    for words in ("Positive Urgency and Weekly Drinks", "Women", "rate ratio", "References"):
        assert words in text_of(output / "manuscript.docx")
        assert words in in_pdf
    assert "Table S1" in text_of(output / "supplement.html")
    assert list(output.glob("estimates/*.csv"))

import io
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from openxml_audit import OpenXmlValidator

import glmreport as gr
from glmreport.cli import _quote, main
from glmreport.manuscript.quarto import EXTENSION, find_quarto
from tests.manuscript.documents import run, text_of

ODD = 'β "dose" <b>*1* @x #2 [a]\\n it\'s {{< meta title >}}'


@pytest.fixture
def study(tmp_path):
    random = np.random.default_rng(1)
    dose = random.normal(size=120)
    frame = pd.DataFrame(
        {"y": random.poisson(np.exp(1 + dose / 3)), ODD: dose, "g": ["a", "b"] * 60}
    )
    file = tmp_path / "Zoë's study.csv"
    frame.assign(weeks=random.integers(1, 4, 120)).to_csv(file, index=False)
    return file


def new(folder, data, formula, *more):
    model = ["--data", str(data), "--formula", formula, "--family", "poisson"]
    return main(["new", str(folder), *model, *more])


def test_help_imports_nothing_heavy():
    code = "import sys, glmreport.cli as c; c._parser().format_help(); print(*sys.modules)"
    assert not {"numpy", "pandas", "yaml", "IPython"} & set(run(sys.executable, "-c", code).split())
    assert "render" in run(sys.executable, "-m", "glmreport", "--help")


def test_the_draft_fits_the_model_that_was_asked_for(study, tmp_path):
    folder = tmp_path / "paper"
    assert new(folder, study, f"y ~ g + `{ODD}`", "--by", "g", "--exposure", "weeks") == 0
    study.unlink()
    assert gr.rerun(folder / "manuscript.qmd").model.predictors == ("g", ODD)
    code = str(gr.code_listing(folder / "manuscript.qmd"))
    assert f'gr.results_section(model, {ODD!r}, by="g")' in code
    assert 'exposure="weeks"' in code
    assert "anes96" not in code


@pytest.mark.render
def test_users_text_stays_text(study, tmp_path, capsys):
    folder = tmp_path / "my paper"
    assert new(folder, study, f"y ~ `{ODD}` + g") == 0
    assert main(["render", str(folder)]) == 0
    assert "unresolved" not in capsys.readouterr().err
    for suffix in ["docx", "html", *(["pdf"] if shutil.which("pdftotext") else [])]:
        title_page = text_of(folder / f"_output/manuscript.{suffix}").partition("First Author")[0]
        assert f"{ODD} and y".lower() in title_page.lower()
        assert "{{< meta title >}}" in text_of(folder / f"_output/supplement.{suffix}")


@pytest.mark.render
def test_the_starter_renders_as_it_is(tmp_path, capsys):
    assert main(["new", str(tmp_path)]) == 0
    assert main(["render", str(tmp_path), "--to", "docx"]) == 0
    assert capsys.readouterr().err == ""
    text = text_of(tmp_path / "_output/manuscript.docx")
    assert text.index("Table 1 describes the sample.") < text.index("Table 1 Descriptive Stat")
    for name in ("manuscript.docx", "supplement.docx"):
        assert OpenXmlValidator().validate(tmp_path / "_output" / name).errors == []


@pytest.mark.render
def test_plain_quarto_sets_the_starter_in_every_format_at_once(tmp_path):
    assert main(["new", str(tmp_path)]) == 0
    done = find_quarto().run("render", "manuscript.qmd", "--no-execute-daemon", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    assert b"/Subtype/Image" in (tmp_path / "_output/manuscript.pdf").read_bytes().replace(
        b" ", b""
    )
    assert "data:image/png" in (tmp_path / "_output/manuscript.html").read_text(encoding="utf-8")
    assert "Figure 1" in text_of(tmp_path / "_output/manuscript.docx")


@pytest.mark.parametrize(
    ("formula", "more", "message"),
    [
        ("y ~ weks", [], "Did you mean 'weeks'?"),
        ("y ~ g", ["--family", "poison"], "Did you mean 'poisson'?"),
        ("y ~ g", ["--focal", "weeks"], "no predictor 'weeks'"),
        ("y ~ g", ["--by", "g"], "focal predictor"),
        ("y ~ g", ["--data", "absent.csv"], "absent.csv"),
    ],
)
def test_a_mistake_gives_one_message_and_no_files(study, tmp_path, capsys, formula, more, message):
    assert new(tmp_path / "paper", study, formula, *more) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "paper").exists()


def test_data_need_a_formula_and_a_family(tmp_path, capsys):
    assert main(["new", str(tmp_path), "--data", "study.sav"]) == 1
    assert "needs --formula and --family" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["manuscript.qmd", "_quarto.yml", "Zoë's study.csv"])
def test_new_never_overwrites(study, tmp_path, capsys, name):
    folder = tmp_path / "paper"
    folder.mkdir()
    (folder / name).write_text("mine")
    assert new(folder, study, "y ~ g") == 1
    assert "never overwrites" in capsys.readouterr().err
    assert [file.read_text() for file in folder.iterdir()] == ["mine"]


def test_a_project_can_start_in_the_folder_of_its_data(study):
    assert new(study.parent, study, "y ~ g") == 0
    assert (study.parent / "manuscript.qmd").exists()


def test_install_updates_the_extension_and_nothing_else(tmp_path):
    (tmp_path / "_quarto.yml").write_text("mine")
    (tmp_path / EXTENSION).mkdir(parents=True)
    (tmp_path / EXTENSION / "_extension.yml").write_text("old")
    assert main(["install", str(tmp_path)]) == 0
    assert "contributes" in (tmp_path / EXTENSION / "_extension.yml").read_text()
    assert (tmp_path / EXTENSION / "_extension.yml.1.bak").read_text() == "old"
    assert "APA Style 7th" in (tmp_path / EXTENSION / "apa.csl").read_text(encoding="utf-8")
    assert {file.name for file in tmp_path.iterdir()} == {"_quarto.yml", "_extensions"}
    assert (tmp_path / "_quarto.yml").read_text() == "mine"


def code_of(folder):
    return (folder / "manuscript.qmd").read_text(encoding="utf-8")


def test_the_options_of_reading_reach_the_draft(study, tmp_path):
    frame = pd.read_csv(study).rename(columns={ODD: "dávka"})
    frame.loc[:4, "weeks"] = 99
    names, rows = frame.to_csv(sep=":", decimal=",", index=False).split("\n", 1)
    study.write_text(f"a:b:c:d\n{names}\nn:mg::\n{rows}", encoding="cp1250")
    options = (
        "--header 2 --skip 3 --separator : --decimal , --encoding cp1250 --missing weeks=98,99"
    )
    assert new(tmp_path / "p", study, "y ~ dávka + weeks", *options.split()) == 0
    assert (
        'header=2, skip=[3], missing={"weeks": [98, 99]}, decimal=",", separator=":", '
        'encoding="cp1250")'
    ) in code_of(tmp_path / "p")


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ("--event Yes --reference g=South", 'event=1,\n    reference={"g": 2},'),
        ("--event 2 --reference g=2 h=>=65", 'event=2,\n    reference={"g": 2, "h": ">=65"},'),
        ("--freq-weights n --ci delta", 'freq_weights="n",\n    ci="delta",'),
        ("--missing -99 NA", 'missing=[-99, "NA"])'),
        ("--missing g=8 9 n=0", 'missing={"g": [8, 9], "n": [0]})'),
    ],
)
def test_typed_values_become_the_data_s_own(tmp_path, options, code):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.integers(1, 3, (80, 3)), columns=["y", "g", "n"])
    frame["h"] = ["<65", ">=65"] * 40
    labels = {"y": {1: "Yes", 2: "No"}, "g": {1: "North", 2: "South"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    more = ["--family", "logistic", *options.split()]
    assert new(tmp_path / "p", tmp_path / "a.sav", "y ~ g + h", *more) == 0
    assert code in code_of(tmp_path / "p")


@pytest.mark.parametrize(
    ("text", "more", "message"),
    [
        ("y,g\nAge,Sex\nA,B\n1,2\n3,4\n5,6\n", [], "with --skip 2 3, or give --header 2 if"),
        ("y;g\n1.234;1\n", [], '--decimal "." or --decimal ",".'),
        ("y,g\n1,a\n2,b\n3,?\n", [], "or with --missing. If"),
        ("y,g\n1,a\n", ["--sheet", "a"], "--sheet does not apply"),
        ("y,skip=[2]\n1,a\n", [], "'skip=[2]'"),
        ("y,g\n1,a\n", ["--missing", "9", "g=1"], "for the whole file"),
        ("y,g\n1,a\n2,b\n", ["--reference", "G=a"], "--reference named 'G'. Did you mean 'g'"),
        ("y,g\n1,a\n2,b\n", ["--reference", "g=c"], "'c'"),
        ("y,gé\n1,a\n", [], "Warning: 'a.csv' was taken for Western European text"),
    ],
)
def test_messages_spell_options_as_the_command_does(tmp_path, capsys, text, more, message):
    (tmp_path / "a.csv").write_text(text, encoding="cp1252")
    assert new(tmp_path / "p", tmp_path / "a.csv", "y ~ g", *more) == 1
    assert message in capsys.readouterr().err


def test_a_draft_from_qualtrics(study, tmp_path, capsys):
    rows = pd.read_csv(study)[["y", "weeks"]].to_csv(sep="\t", index=False, header=False)
    headings = 'Q1\tQ2\nDrinks\t"How many\nweeks?"\n{"ImportId":"QID1"}\t{"ImportId":"QID2"}\n'
    study.write_bytes((headings + rows).encode("utf-16"))
    assert new(tmp_path / "p", study, "Q1 ~ Q2") == 0
    assert '"Q1": "drinks",\n        "Q2": "How many weeks?",' in code_of(tmp_path / "p")
    assert "Warning: The text would call 'Q2' by survey questions" in capsys.readouterr().err


def test_output_suits_any_console(tmp_path, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    monkeypatch.setattr(sys, "stderr", console)
    assert main(["new", str(tmp_path / "论文")]) == 0
    assert main(["new", str(tmp_path / "论文")]) == 1
    assert console.buffer.getvalue().count(rb"\u8bba\u6587") == 3


@pytest.mark.parametrize(
    ("platform", "folder", "quoted"),
    [
        ("win32", r"C:\Zoë\paper", r"C:\Zoë\paper"),
        ("win32", "Zoë's paper", '"Zoë\'s paper"'),
        ("win32", "R&D", '"R&D"'),
        ("linux", "my paper", "'my paper'"),
    ],
)
def test_the_next_command_is_quoted_for_the_shell(monkeypatch, platform, folder, quoted):
    monkeypatch.setattr("glmreport.cli.sys", SimpleNamespace(platform=platform))
    assert _quote(folder) == quoted


@pytest.mark.slow
def test_a_draft_takes_a_sample_and_offers_to_impute(study, tmp_path, capsys):
    data = pd.read_csv(study).rename(columns={ODD: "x"})
    data.assign(x=data.x.mask(data.index % 6 == 1), area=data.index % 12).to_csv(study, index=False)
    sample = ["--weights", "weeks", "--psu", "area", "--exclude", 'it\'s "few"', "y < 1"]
    kept, lost = (data.y >= 1).sum(), ((data.y >= 1) & (data.index % 6 == 1)).sum()
    assert new(tmp_path / "offered", study, "y ~ x + g", *sample) == 0
    assert f"leaves out {lost} rows" in capsys.readouterr().err
    file = tmp_path / "offered" / "manuscript.qmd"
    assert gr.rerun(file).model.n == kept - lost and "flow_diagram" in file.read_text("utf-8")
    file.write_text(
        file.read_text("utf-8").replace("# data = gr.impute", "data = gr.impute"), "utf-8"
    )
    assert gr.rerun(file).model.n == kept

    assert new(tmp_path / "imputed", study, "y ~ x + g", *sample, "--impute", "--m", "5") == 0
    assert not capsys.readouterr().err
    model = gr.rerun(tmp_path / "imputed" / "manuscript.qmd").model
    method, supplement = str(gr.describe_method(model)), str(gr.supplement(model, folder=None))
    assert "12 primary sampling units" in method and "we created five imputed data sets" in method
    assert "Table 5 counts the missing values. Figure 2 sets the imputed" in supplement
    assert new(tmp_path / "refused", study, "y ~ x", "--weights", "x") == 1
    assert "'x' is missing in 20 rows" in capsys.readouterr().err

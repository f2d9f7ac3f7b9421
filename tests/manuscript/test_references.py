"""References between a manuscript and its supplement, and beside citations."""

import pytest

import glmreport as gr
from glmreport import cli
from glmreport.api import shown
from glmreport.errors import RenderError
from glmreport.manuscript.extension import install
from glmreport.manuscript.labels import model_label
from glmreport.manuscript.quarto import find_quarto
from glmreport.manuscript.render import render
from glmreport.manuscript.revision.merge import merge
from tests.manuscript.documents import cell, snapshot, text_of, write
from tests.manuscript.revision.editing import Editor
from tests.samples import study


def table(label):
    return f"| a |\n|---|\n| 1 |\n\n: About {label[:3]} {{#tbl-{label}}}\n\n"


def supplement(folder, body):
    text = f"---\nsupplement-to: manuscript.qmd\n---\n\n{body}"
    (folder / "supplement.qmd").write_text(text, encoding="utf-8")


@pytest.mark.render
def test_each_document_has_the_others_numbers_in_every_format(tmp_path):
    typed = "See @tbl-b, [@tbl-own; @tbl-a], [-@tbl-b], @Tbl-late and @tbl-both [@zou2004]."
    write(tmp_path, f"{typed}\n\n{table('both')}{table('own')}", "title: T\nabstract: In @tbl-b.")
    appendix = f"# More {{.appendix}}\n\n{table('late')}"
    supplement(tmp_path, f"As @tbl-own.\n\n{table('a')}{table('b')}{table('both')}{appendix}")
    rendered = render(tmp_path)
    assert not rendered.warnings and len(rendered.files) == 6
    printed = "See Table S2, Table 2, Table S1, S2, Table SA1 and Table 1 (Zou, 2004)."
    for file in rendered.files:
        wanted = [printed, "In Table S2."] if file.stem == "manuscript" else ["As Table 2."]
        assert all(words in text_of(file) for words in wanted), file


@pytest.mark.render
def test_numbers_follow_the_supplement_and_survive_masking_and_a_merge(tmp_path, capsys):
    header, word = "title: T\nauthor: Ann Quill\nmasked: true", tmp_path / "_output/manuscript.docx"
    write(tmp_path, "The rest of the items are in @tbl-quill for all to see.", header)
    supplement(tmp_path, table("quill"))
    (warning,) = render(tmp_path / "manuscript.qmd", ["docx"]).warnings
    assert warning.endswith("If it is in supplement.qmd, render the whole folder.")
    render(tmp_path, ["docx"])
    assert "in Table S1 for" in text_of(word)
    edited = Editor(word).replace("are in", "stand in").save(tmp_path / "edited.docx")
    assert not merge(tmp_path, edited).unmerged
    assert "stand in @tbl-quill for" in (tmp_path / "manuscript.qmd").read_text(encoding="utf-8")

    supplement(tmp_path, table("new") + table("quill"))
    (warning,) = render(tmp_path / "manuscript.qmd", ["docx"]).warnings
    assert "when it was last rendered" in warning and "in Table S1 for" in text_of(word)
    (warning,) = render(tmp_path / "supplement.qmd", ["docx"]).warnings
    assert "manuscript.qmd in _output refer to numbers that supplement.qmd no longer" in warning
    assert not render(tmp_path, ["docx"]).warnings
    assert "in Table S2 for" in text_of(word)
    cli.main(["labels", str(tmp_path)])
    assert "Table S1  About new" in capsys.readouterr().out


@pytest.mark.render
def test_a_generated_table_has_its_models_name_and_a_wrong_one_is_an_error(tmp_path):
    frame = "pd.DataFrame({'y': [1, 2, 4, 9, 5], 'x': range(5)})"
    code = cell(
        "import glmreport as gr, pandas as pd", f"pilot = gr.fit('y ~ x', {frame}, 'linear')"
    )
    write(tmp_path, code + "Of `{python} pilot.n`, see\n@tbl-s-pilot-check.")
    supplement(tmp_path, cell("import glmreport as gr", "gr.supplement()"))
    before = snapshot(tmp_path)
    with pytest.raises(RenderError) as raised:
        render(tmp_path, ["html"])
    message = " ".join(str(raised.value).split())
    assert message.startswith("manuscript.qmd, line 11: @tbl-s-pilot-check is unresolved")
    assert "Did you mean @tbl-s-pilot-checks?" in message and snapshot(tmp_path) == before
    for line in ("tbl-s-pilot-checks Table S2", "fig-s-pilot-fit Figure S1", "methods-x Table S3"):
        assert line in message


@pytest.mark.slow
def test_adding_a_model_gives_no_label_to_another_model(monkeypatch, tmp_path):
    data = study()
    first, second, third = (
        gr.fit(f"y ~ {x}", data.assign(y=data.x**2), "linear", ci="delta")
        for x in ("x", "g", "x + g")
    )

    def labels(*models, **variables):
        monkeypatch.setattr(shown, "finished", {})
        shown.begin(tmp_path, variables)
        for model in models:
            shown.record(model, None, None)
        shown.end(hidden={}).covered.append(list(models))
        return {model: model_label(model) for model in models}

    assert labels(first, second, main=first) == {first: "s-main", second: "s-y"}
    two, three = labels(first, second), labels(third, second, first)
    assert two.items() < three.items() and len({*three.values(), "s-y"}) == 4


@pytest.mark.render
def test_quarto_alone_keeps_a_citation_beside_a_reference_and_guesses_no_number(tmp_path):
    typed = {
        "[see @tbl-x; @zou2004]": "(see Table 1; Zou, 2004)",
        "[@zou2004, p. 3; see @tbl-x, last row]": "(Zou, 2004, p. 3; see Table 1, last row)",
        "@zou2004 [see @tbl-x]": "Zou (2004; see Table 1)",
        "[@sec-m; @king2000; @zou2004]": "(Method; King et al., 2000; Zou, 2004)",
        "@tbl-far": "?@tbl-far",
    }
    write(tmp_path, "# Method {#sec-m}\n\n" + " and ".join(typed) + f"\n\n{table('x')}")
    install(tmp_path)
    done = find_quarto().run("render", "manuscript.qmd", "--to", "glmreport-docx", cwd=tmp_path)
    assert " and ".join(typed.values()) in text_of(tmp_path / "manuscript.docx")
    assert "If @tbl-far is in the supplement" in done.stdout


@pytest.mark.render
def test_a_live_value_in_the_abstract_stays_text(tmp_path):
    label = "a {{< meta title >}} {{{< env HOME >}}} &amp; [b]{.c} @d"
    code = cell("from glmreport.typeset.text import Text", f"label = {label!r}")
    abstract = (
        "abstract: |\n  One `{python} label`, two `{python} Text(label)`, in {{< meta title >}}."
    )
    write(tmp_path, code + "Words.", f"title: Sleep\n{abstract}")
    for file in render(tmp_path).files:
        assert f"One {label}, two {label}, in Sleep." in text_of(file), file

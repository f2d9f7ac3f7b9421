import traceback

import matplotlib.pyplot as plt
import pytest

import glmreport as gr

DOCUMENT = """\
```{python}
#| label: first

a = 1
print("noise")
```

````markdown
```{python}
a = "only shown"
```
````

```{python}
#| eval: false
a = "never run"
```

{{< include _more.qmd >}}
"""


@pytest.fixture
def document(tmp_path):
    (tmp_path / "_more.qmd").write_text(
        "Text.\n\n```{python}\nb = a + int(open('n').read())\n```\n"
    )
    (tmp_path / "n").write_text("2")
    (tmp_path / "paper.qmd").write_text(DOCUMENT, newline="\r\n")
    return tmp_path / "paper.qmd"


def test_rerun_runs_what_quarto_would_in_the_documents_folder(document, capsys):
    assert vars(gr.rerun(document)) == {"a": 1, "b": 3}
    assert capsys.readouterr().out == ""


def test_the_listing_is_the_code_that_runs(document):
    assert (
        str(gr.code_listing(document)) == "a = 1\nprint(\"noise\")\n\nb = a + int(open('n').read())"
    )


def test_a_listing_cannot_close_its_own_fence(tmp_path):
    (tmp_path / "a.qmd").write_text('````{python}\ns = """\n```\n"""\n````\n')
    assert gr.code_listing(tmp_path / "a.qmd")._repr_markdown_().startswith("````{")


def test_a_renamed_variable_is_explained(document):
    with pytest.raises(gr.GlmReportError, match=r"'model'\. Choose from 'a', 'b'"):
        _ = gr.rerun(document).model


def test_an_error_points_into_the_document(document):
    (document.parent / "n").write_text("two")
    with pytest.raises(ValueError, match="two") as raised:
        gr.rerun(document)
    frame = traceback.extract_tb(raised.tb)[-1]
    assert (frame.filename, frame.lineno) == (str(document.parent / "_more.qmd"), 4)


def test_the_manuscripts_figures_stay_out_of_the_supplement(tmp_path):
    (tmp_path / "a.qmd").write_text(
        "```{python}\nimport matplotlib.pyplot as plt\nplt.plot(1)\n```"
    )
    plt.close("all")
    gr.rerun(tmp_path / "a.qmd")
    assert plt.get_fignums() == []


def test_a_cell_that_is_allowed_to_fail(tmp_path):
    (tmp_path / "a.qmd").write_text("```{python}\n#| error: true\na = 1\n1 / 0\n```")
    assert gr.rerun(tmp_path / "a.qmd").a == 1


def test_an_include_of_itself_is_refused(tmp_path):
    (tmp_path / "a.qmd").write_text("{{< include a.qmd >}}")
    with pytest.raises(gr.GlmReportError, match="includes itself"):
        gr.rerun(tmp_path / "a.qmd")

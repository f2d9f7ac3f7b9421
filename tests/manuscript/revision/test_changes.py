import html

import pytest
from nbformat import from_dict, v4

from glmreport.manuscript.revision.changes import report, save, since_last_render
from glmreport.manuscript.revision.statements import statements
from glmreport.styles.journals import AMA, APA, ECONOMICS
from glmreport.typeset.floats import float_markdown
from glmreport.typeset.table import Column, build_table


def printing(markdown):
    output = v4.new_output("display_data", {"text/markdown": markdown})
    return v4.new_code_cell("show()", outputs=[output])


def inline(text, **values):
    results = [{"expression": e, "result": {"data": {"text/plain": v}}} for e, v in values.items()]
    return v4.new_markdown_cell(text, metadata=from_dict({"user_expressions": results}))


@pytest.fixture
def compare(tmp_path):
    def changes(old, new, style=APA, earlier=None):
        document = tmp_path / "manuscript.qmd"
        before, after = (statements(v4.new_notebook(cells=[cell])) for cell in (old, new))
        assert since_last_render(before, document, tmp_path) == []
        save(before, document, tmp_path, earlier or style)
        return since_last_render(after, document, tmp_path, style)

    return changes


@pytest.mark.parametrize(
    ("sentence", "old", "new", "conclusion"),
    [
        ("It rose, *b* = {}.", "0.21", "0.25", ""),
        ("It rose, *b* = {}.", "0.21", "−0.02", "Sign"),
        ("It rose, *OR* = {}.", "1.21", "0.98", "Direction"),
        ("It was {} times as high.", "1.21", "0.98", "Direction"),
        ("It rose, *M* = {}.", "1.21", "0.98", ""),
        ("It rose, *b* = 1.5, 95% CI [{}, 3.0].", "0.1", "−0.1", "A limit crossed 0"),
        ("It rose, *b* = 1.5, 95% CI [{}, 3.0].", "1.1", "0.9", ""),
        ("It rose, *OR* = 1.5, 95% CI [{}, 3.0].", "1.1", "0.9", "A limit crossed 1"),
        ("It rose, *p*\u00a0=\u00a0{}.", ".0496", ".050", "No longer significant"),
        ("It rose, *p* = {}.", ".20", ".04", "Now significant"),
        ("It rose, *p* = {}.", ".04", ".02", ""),
        ("We set α = .01. It rose, *p* = {}.", ".04", ".008", "Now significant"),
        ("Its α = .85. It rose, *p* = {}.", ".04", ".06", "No longer significant"),
        ("All took part (*N* = {}).", "1,204", "1,198", "Sample size"),
        ("It rose (OR, 1.5; 95% CI, {}-3.0; *P* = .04).", "1.1", "0.9", "A limit crossed 1"),
        ("It fell (OR, 0.5; 95% CI, 0.2-{}).", "0.9", "1.1", "A limit crossed 1"),
        ("It fell by −3 (95% CI, −5 to {}).", "−1", "2", "A limit crossed 0"),
        ("The OR was 2.0, or 4% (95% CI, 0%-{}).", "0.9%", "8%", ""),
        ("It rose, OR = 1.5, 95 percent CI [{}, 3.0].", "1.1", "0.9", "A limit crossed 1"),
    ],
)
def test_a_changed_number_and_its_conclusion(compare, sentence, old, new, conclusion):
    (change,) = compare(printing(sentence.format(old)), printing(sentence.format(new)))
    assert (change.old, change.new, change.conclusion) == (old, new, conclusion)


def test_a_bound_becomes_a_value(compare):
    (change,) = compare(printing(r"It rose, *p* \< .001."), printing("It rose, *p* = .31."))
    assert (change.old, change.new, change.conclusion) == ("< .001", ".31", "No longer significant")


def test_a_sentence_that_is_reworded_with_its_result(compare):
    old, new = "Recall rose with sleep, *p* = .010.", "No association was clear (*p* = .400)."
    (change,) = compare(printing(old), printing(new))
    assert (change.old, change.new, change.conclusion) == (".010", ".400", "No longer significant")


def test_cells_are_known_by_row_and_column(compare):
    def table(rows):
        columns = [Column(n, n, [row[i] for row in rows.values()]) for i, n in enumerate("bp")]
        return printing(float_markdown(build_table("Term", [*rows], columns, title="Fit"), "tbl-a"))

    old = table({"Age": (0.5, 0.01), "Sleep": (0.25, 0.02)})
    new = table({"Naps": (0.75, 0.9), "Age": (0.5, 0.01), "Sleep": (0.35, 0.2)})
    changes = compare(old, new)
    assert [(c.place, c.label, c.old, c.new) for c in changes[:2]] == [
        ("@tbl-a", "Sleep, b", "0.25", "0.35"),
        ("@tbl-a", "Sleep, p", "0.02", "0.20"),
    ]
    assert (changes[2].old, changes[2].new) == ("nothing", "0.75; 0.90")
    assert report(changes).startswith("Changed conclusions:\n  No longer significant: 0.02 -> 0.20")


def test_inline_values_are_followed_through_rewording(compare, tmp_path):
    old = inline("Of `{python} n` people in 2019, `{python} secret` slept.", n="90", secret="7")
    new = inline("# Sample\n\nJust `{python} secret` of `{python} n` did.", n="88", secret="7")
    (change,) = compare(old, new)
    assert (change.place, change.old, change.new) == ("Sample", "90", "88")
    assert change.conclusion == "Sample size" and "88 did" in change.label
    (record,) = tmp_path.rglob("*.json")
    assert "secret" not in record.read_text() and "people" not in record.read_text()


@pytest.mark.parametrize(
    ("style", "heading", "old", "new", "conclusion"),
    [
        (AMA, "P value", "<.001", ".07", "No longer significant"),
        (AMA, "No.", "10\u202f250", "9800", "Sample size"),
        (AMA, "OR (95% CI)", "1.50 (1.10-2.00)", "1.50 (0.95-2.00)", "A limit crossed 1"),
        (AMA, "95% CI", "−2.00 to −0.10", "−2.00 to 0.10", "A limit crossed 0"),
        (ECONOMICS, "(1)", "0.502**", "0.480*", "No longer significant"),
        (ECONOMICS, "(1)", "0.402", "0.480*", ""),
        (APA, "r", ".12", ".21*", "Now significant"),
    ],
)
def test_each_styles_cells(compare, style, heading, old, new, conclusion):
    def table(cell):
        rows = f"<thead><tr><th>Term</th><th>{heading}</th></tr></thead><tr><td>Age</td>"
        return printing(f"```{{=html}}\n{rows}<td>{html.escape(cell)}</td></tr>\n```")

    (change,) = compare(table(old), table(new), style)
    assert change.conclusion == conclusion


def test_numbers_in_another_style_are_not_compared(compare):
    assert compare(printing("*p* = .034"), printing("*P* = .03"), AMA, earlier=APA) is None


def test_a_formatted_size_is_one_and_is_reported_once(compare):
    def sized(n):
        code = "gr.format_number(model.n)"
        return inline(f"Of `{{python}} {code}`, all `{{python}} {code}` slept.", **{code: n})

    assert report(compare(sized("90"), sized("88"))).splitlines()[1:-1] == [
        '  Sample size: 90 -> 88  "Of 88, all … slept." (manuscript.qmd, The start), and 1 more'
    ]

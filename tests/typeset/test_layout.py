from itertools import pairwise

import pandas as pd
import pytest

from glmreport.typeset.grid import LANDSCAPE, PADDING, PORTRAIT
from glmreport.typeset.measure import TEXT_WIDTH, line_count, longest_word, width
from glmreport.typeset.table import Column, apa_table, build_table
from glmreport.typeset.tables.gridwell import read_grid
from glmreport.typeset.tables.layout import lay_out
from glmreport.typeset.tables.panels import lay_out_panels


def table(values, columns=1, notes=()):
    made = [Column(f"c{k}", "Republican", values) for k in range(columns)]
    return build_table(
        "Group", ["A label of some words"] * len(values), made, title="", notes=notes
    )


def layout(*arguments, **options):
    return lay_out(read_grid(table(*arguments, **options)))


def test_decimal_points_line_up():
    points = {"−0.20": 2, "1,204.50": 5, "< .001": 2, "14.25 [9.87, 19.73]": 2, "12 (4.5%)": 2}
    lines = [row[1].lines[0] for row in layout(list(points)).body]
    lefts = [line.before + width(line.marked, points[line.marked]) for line in lines]
    wholes = [line.before + width(line.marked) + line.after for line in lines]
    assert lefts == pytest.approx([2.25] * 5)
    assert wholes == pytest.approx([wholes[0]] * 5)


def test_words_among_numbers_are_centred():
    cells = [row[1] for row in layout(["1.00", "—", "3 of the rows"]).body]
    assert [cell.align for cell in cells] == ["number", "center", "center"]


@pytest.mark.parametrize(("columns", "lines"), [(2, 1), (7, 2)])
def test_intervals_wrap_before_the_bracket_in_every_cell_or_none(columns, lines):
    fitted = layout([".66 [.57, .75]", "4.25 [0.87, 9.73]"], columns)
    cells = [cell for row in fitted.body for cell in row[1:]]
    assert {len(cell.lines) for cell in cells} == {lines}
    assert lines == 1 or all(cell.lines[1].marked.startswith("[") for cell in cells)
    assert fitted.size >= 9


def test_estimates_stay_centred_over_their_intervals_above_a_count():
    body = layout(["2.30 [1.56, 3.46]", "1.34 [1.12, 1.65]", "12,602"], 7).body
    estimate, _ = body[0][1].lines
    assert (estimate.before, estimate.after, body[2][1].align) == (0, 0, "center")


@pytest.mark.parametrize(("count", "lines"), [(1, 1), (3, 2)])
def test_headings_are_divided_as_their_intervals_are(count, lines):
    columns = [
        Column(f"c{k}{name}", f"{name} [95% CI]", ["12.25 [10.87, 19.73]"])
        for k in range(count)
        for name in ("b", "IRR")
    ]
    fitted = lay_out(read_grid(build_table("Predictor", ["Age"], columns, title="")))
    assert {len(cell.lines) for cell in fitted.head[0][1:] + fitted.body[0][1:]} == {lines}


@pytest.mark.parametrize("page", [PORTRAIT, LANDSCAPE])
@pytest.mark.parametrize("columns", [1, 4, 7, 11, 30])
def test_every_word_and_number_fits_its_column_in_nine_points_or_more(columns, page):
    panels = lay_out_panels(read_grid(table(["−1,204.50", ".66 [.57, .75]"], columns)), page)
    assert sum(len(fitted.shares) - 1 for fitted in panels) == columns
    for fitted in panels:
        assert fitted.size == panels[0].size >= 9
        assert sum(fitted.shares) == pytest.approx(1)
        for cell in (cell for row in fitted.head + fitted.body for cell in row):
            ems = fitted.share(cell) * page.width / fitted.size - 2 * PADDING
            need = width if cell.align == "number" else longest_word
            assert all(line.before + need(line.marked) + line.after <= ems for line in cell.lines)


def models(count):
    columns = [
        Column(f"{name}{k}", name, [value], f"Model {k}")
        for k in range(count)
        for name, value in [("OR", "12.25 [10.87, 19.73]"), ("p", "< .001")]
    ]
    return build_table("Predictor", ["College education"], columns, title="", notes=["Once."])


@pytest.mark.parametrize(("count", "turned"), [(3, False), (5, True), (12, True)])
def test_only_a_table_too_wide_for_an_upright_page_asks_for_landscape(count, turned):
    assert models(count)._apa_content().placement.landscape is turned


def test_panels_part_between_spanners_and_repeat_the_labels():
    assert len(lay_out_panels(read_grid(models(5)), LANDSCAPE)) == 1
    panels = lay_out_panels(read_grid(models(8)), LANDSCAPE)
    assert [[cell.span for cell in panel.head[0]] for panel in panels] == [[1, 2, 2, 2, 2]] * 2
    assert [panel.body[0][0].lines[0].marked for panel in panels] == ["College education"] * 2
    assert [len(panel.notes) for panel in panels] == [0, 1]


def test_panels_are_as_even_as_they_can_be():
    panels = lay_out_panels(read_grid(models(5)), PORTRAIT)
    assert [len(panel.head[0]) - 1 for panel in panels] == [3, 2]


def test_panels_repeat_every_level_of_an_index():
    frame = pd.DataFrame(1234.5, pd.MultiIndex.from_product([["a", "b"], ["x", "y"]]), range(30))
    panels = lay_out_panels(read_grid(apa_table(frame)), PORTRAIT)
    assert len(panels) > 1
    assert {tuple(cell.lines[0].marked for cell in p.body[0][:2]) for p in panels} == {("a", "x")}


def factors(*sizes):
    stubs, values = [], []
    for size in sizes:
        stubs += ["Factor", *["Level"] * size]
        values += [None, "—", *[1.5] * (size - 1)]
    indents = [int(stub == "Level") for stub in stubs]
    made = build_table("", stubs, [Column("b", "b", values)], title="", indents=indents)
    return lay_out(read_grid(made))


def ends(fitted):
    """The rows after which a page may end."""
    return [index for index, kept in enumerate(fitted.kept) if not kept]


def test_a_page_ends_only_between_factors():
    assert ends(factors(*[9] * 5)) == [9, 19, 29, 39]


def test_a_factor_too_long_to_keep_whole_keeps_its_ends():
    assert ends(factors(3, 50, 3)) == [3, *range(6, 53), 54]


def test_rows_that_must_stay_together_never_outgrow_a_page():
    places = [-1, *ends(layout(["—"] * 100)), 99]
    assert max(b - a for a, b in pairwise(places)) * 12 * 1.65 < PORTRAIT.height


def test_smaller_type_keeps_a_table_on_one_page():
    fitted = layout([1.0] * 30)
    assert (fitted.size, fitted.long) == (11, False)


def test_other_scripts_are_measured():
    assert width("年龄（岁）") == 5
    assert line_count("年" * 40, 8) == 5
    assert longest_word("年龄") == 2
    assert width("e\u0301") == width("é") == width("e")
    assert width("Ж") > 1.5 * width("г")


def test_a_very_long_word_does_not_shrink_the_table():
    made = apa_table(pd.DataFrame({"Source": ["x" * 200], "n": [1]}))
    assert [panel.size for panel in lay_out_panels(read_grid(made), PORTRAIT)] == [12]


def test_widths_that_the_user_sets_are_kept():
    narrow = table([1.0]).cols_width(stub="2in", c0="96px")
    shares = lay_out(read_grid(narrow)).shares
    assert [share * TEXT_WIDTH for share in shares] == pytest.approx([144, 72])


def test_only_many_rows_split_over_pages():
    short, noted, long = (
        layout([1.0] * 5),
        layout([1.0] * 5, notes=["word " * 400]),
        layout([1] * 60),
    )
    assert (short.long, noted.long, long.long) == (False, True, True)
    assert (short.splits, noted.splits, long.splits) == (False, False, True)


def test_intervals_go_on_one_line_if_that_keeps_a_landscape_table_on_one_page():
    values = {"OR": "3.38 [2.93, 4.06]", "p": "< .001"}
    columns = [Column(f"{k}{n}", n, [v] * 18) for k in range(5) for n, v in values.items()]
    fitted = lay_out(read_grid(build_table("", ["Age"] * 18, columns, title="")), LANDSCAPE)
    assert not fitted.long
    assert len(fitted.body[0][1].lines) == 1

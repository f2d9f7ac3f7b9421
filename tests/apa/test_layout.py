import pytest

from glmreport.apa.grid import PADDING
from glmreport.apa.gridwell import read_grid
from glmreport.apa.layout import lay_out
from glmreport.apa.measure import TEXT_WIDTH, longest_word, width
from glmreport.apa.table import Column, build_table
from glmreport.errors import GlmReportWarning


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


@pytest.mark.parametrize("columns", [1, 4, 7, 11])
def test_every_word_and_number_fits_its_column_and_the_table_its_page(columns):
    fitted = layout(["−1,204.50", ".66 [.57, .75]"], columns)
    assert sum(fitted.shares) == pytest.approx(1)
    for cell in (cell for row in fitted.head + fitted.body for cell in row):
        ems = fitted.share(cell) * TEXT_WIDTH / fitted.size - 2 * PADDING
        need = width if cell.align == "number" else longest_word
        assert all(line.before + need(line.marked) + line.after <= ems for line in cell.lines)


def test_a_table_too_wide_to_read_warns():
    with pytest.warns(GlmReportWarning, match="cols_hide"):
        assert sum(layout([1.0], 30).shares) == pytest.approx(1)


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

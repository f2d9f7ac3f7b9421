import numpy as np
import pandas as pd
import polars as pl
import pytest
from great_tables import GT, html, loc, md, style

from glmreport.errors import DataError, SpecificationError
from glmreport.typeset.table import ApaTable, Column, apa_table, build_table
from glmreport.typeset.tables.gridwell import read_grid
from glmreport.typeset.text import Run, italic, plain, runs, subscript, superscript


def texts(rows):
    return [[" ".join(plain(line.marked) for line in cell.lines) for cell in row] for row in rows]


def body(table):
    return texts(read_grid(table).body)


@pytest.fixture
def table():
    columns = [
        Column("b", italic("b"), [-0.2, np.nan, 1204.5], "Model"),
        Column("or", italic("OR"), ["—", None, 6.0], "Model"),
    ]
    notes = ["General.", superscript("a") + " Specific."]
    return build_table(
        "Term", ["Age", "Sex", "Male"], columns, title="Title", notes=notes, indents=[0, 0, 1]
    )


def test_cells_are_formatted_and_a_blank_row_heads_the_indented_ones(table):
    assert body(table) == [["Age", "−0.20", "—"], ["Sex"], ["Male", "1,204.50", "6.00"]]
    assert [row[0].indent for row in read_grid(table).body] == [0, 0, 1]


def test_changes_made_with_gt_methods_come_through(table):
    changed = (
        table.tab_header("New", md("*Sub*"))
        .cols_label(b=html("x<sup>2</sup>"))
        .cols_move_to_start("or")
        .fmt_number("b", decimals=1)
        .tab_style([style.text(weight="bold"), style.fill("red")], loc.body("b", rows=["Age"]))
        .cols_width(b="96px")
        .cols_align("left", "or")
    )
    grid = read_grid(changed)
    assert isinstance(changed, ApaTable)
    assert plain(grid.title) == "New: Sub"
    assert runs(grid.head[-1][2].lines[0].marked) == [Run("x"), Run("2", superscript=True)]
    assert runs(grid.body[0][2].lines[0].marked) == [Run("−0.2", bold=True)]
    assert (grid.body[0][2].fill, grid.body[0][1].align) == ("FF0000", "left")
    assert grid.widths == (None, None, 72)
    assert body(table.cols_hide("b"))[0] == ["Age", "—"]


def test_added_notes_take_their_place_and_a_free_letter(table):
    changed = (
        table.tab_source_note("*p < .05.")
        .tab_source_note("More.")
        .tab_footnote("Mine.", loc.body("b", rows=[0]))
    )
    notes = [plain(note) for note in read_grid(changed).notes]
    assert notes == ["Note. General. More.", "a Specific. b\u00a0Mine.", "*p < .05."]
    assert body(changed)[0][1] == "−0.20b"


def test_rows_keep_their_order_when_a_group_returns():
    columns = [Column("x", "x", [1, 2, 3], format=str)]
    table = build_table("", "abc", columns, title="", groups=["", "Group", ""])
    assert body(table) == [["a", "1"], ["Group"], ["b", "2"], ["c", "3"]]


def test_spanners_of_one_name_can_stand_apart():
    columns = [
        Column(id, id, [1.0], over) for id, over in zip("abc", ["M", "M", "M "], strict=True)
    ]
    spanners = read_grid(build_table("", ["x"], columns, title="")).head[0]
    assert [cell.span for cell in spanners if cell.spanner] == [2, 1]


def test_users_text_and_any_subscript_survive_great_tables():
    typed = "<b>{{m_2}} & *a*"
    table = build_table(typed, [typed], [Column("x", "R" + subscript("McF"), [typed])], title=typed)
    grid = read_grid(table)
    assert [grid.title, *body(table)[0], texts(grid.head)[0][0]] == [typed] * 4
    assert runs(grid.head[0][1].lines[0].marked)[1] == Run("McF", subscript=True)
    assert "R<sub>McF</sub>" in table.as_raw_html()


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, lambda d: GT(pl.DataFrame(d))])
def test_any_table_gets_apa_numbers(convert):
    data = {
        "name": ["None", None],
        "M": [-1.5, 0.002],
        "n": [1200, None],
        "year": [2019, 2020],
        "p": [0.0001, 0.25],
    }
    assert body(apa_table(convert(data))) == [
        ["None", "−1.500", "1,200", "2019", "< .001"],
        ["", "0.002", "", "2020", ".250"],
    ]


def test_a_gt_keeps_its_own_formats_and_is_not_changed():
    source = GT(pd.DataFrame({"x": [0.5, None]})).fmt_percent("x").sub_missing(missing_text="n/a")
    assert body(apa_table(source, title="Title")) == [["50.00%"], ["n/a"]]
    assert read_grid(source).title == ""


def test_an_index_and_the_names_above_columns_are_kept():
    data = pd.DataFrame({"g": ["a", "a"], "h": [1, 2], "x": [0.5, 1.5]})
    grid = read_grid(apa_table(data.groupby(["g", "h"]).agg({"x": ["min", "max"]})))
    assert texts(grid.head) == [["", "", "x"], ["g", "h", "min", "max"]]
    assert texts(grid.body) == [["a", "1", "0.50", "0.50"], ["", "2", "1.50", "1.50"]]
    assert texts(read_grid(apa_table(pd.crosstab(data.g, data.h))).head)[0] == ["", "h"]


def test_what_is_not_a_table_is_refused():
    with pytest.raises(SpecificationError, match="not list"):
        apa_table([1, 2])
    with pytest.raises(DataError, match="no columns"):
        apa_table(pd.DataFrame())

"""Tables that are `great_tables.GT` objects and display in APA style."""

import string
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import pandas as pd
from great_tables import GT

from glmreport.environment import in_quarto
from glmreport.errors import SpecificationError
from glmreport.typeset import text
from glmreport.typeset.floats import Content, Placement, cell_markdown, preview_html, raw_blocks
from glmreport.typeset.grid import LANDSCAPE, PORTRAIT, Layout
from glmreport.typeset.notation import Notation, notation
from glmreport.typeset.notes import general_note
from glmreport.typeset.tables.columns import Column, column_of, frame_columns, unique
from glmreport.typeset.tables.gridwell import Marked, read_grid
from glmreport.typeset.tables.panels import lay_out_panels
from glmreport.typeset.writers import html, latex, openxml, typst

__all__ = ["ApaTable", "Column", "apa_table", "build_table"]

_ALIGNMENTS = {"number": "right", "left": "left", "center": "center"}


class ApaTable(GT):
    """A `GT` that displays as a native APA table in Word, PDF, HTML and Jupyter.

    Every `GT` method returns another `ApaTable`, which keeps the notation of its making.
    """

    _notation = Notation()

    def _apa_content(self) -> Content:
        grid = read_grid(self)
        upright = lay_out_panels(grid, PORTRAIT)
        turned = lay_out_panels(grid, LANDSCAPE) if len(upright) > 1 else ()
        panels = turned or upright
        web = html.table(panels)
        # Only the extension can turn a page and keep its running head. It takes the blocks named
        # landscape-…, which Pandoc drops from any other document.
        markdown = raw_blocks(**_on_paper(upright), **_on_paper(turned, "landscape-"), html=web)
        placement = Placement(
            pieces=tuple(piece for panel in panels for piece in panel.pieces()),
            head=panels[0].head_height,
            splits=panels[0].long,
            landscape=bool(turned),
        )
        style, long = self._notation.name, upright[0].long
        return Content("tbl", grid.title, markdown, web, long, placement, style)

    def _repr_markdown_(self) -> str | None:
        return cell_markdown(self) if in_quarto() else None

    def _repr_html_(self) -> str | None:
        # Quarto would prefer this to the Markdown when it writes HTML, and lose the caption.
        return None if in_quarto() else preview_html(self)

    def __repr__(self) -> str:
        grid = read_grid(self)
        rows: list[list[str]] = []
        for row in grid.head + grid.body:
            own = [[""] * len(grid.widths) for _ in range(max(len(cell.lines) for cell in row))]
            for cell in row:
                for texts, line in zip(own, cell.lines, strict=False):
                    texts[cell.column] = "  " * round(cell.indent) + text.plain(line.marked)
            rows += own
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
        return "\n".join(filter(None, map(text.plain, (grid.title, *lines, *grid.notes))))


def _on_paper(panels: Sequence[Layout], prefix: str = "") -> dict[str, str]:
    writers = {"openxml": openxml, "typst": typst, "latex": latex}
    return {prefix + name: writer.table(panels) for name, writer in writers.items() if panels}


def build_table(
    stubhead: str,
    stubs: Sequence[str],
    columns: Sequence[Column],
    *,
    title: str,
    notes: Sequence[str] = (),
    indents: Sequence[int] | None = None,
    groups: Sequence[str] | None = None,
) -> ApaTable:
    """Build a table from marked strings and numbers.

    Parameters
    ----------
    stubhead, stubs
        The first column's heading and its labels. Its id is `stub`.
    columns
        The other columns. Neighbours with the same `spanner` share it.
    title
        The title, without a number.
    notes
        The general note without its "Note." (or an empty string), then the specific notes, each
        starting with its superscript letter.
    indents
        How many steps each label is indented. A row of blank cells heads the rows under it.
    groups
        Each row's group label, or an empty string. Rows keep their order.

    Examples
    --------
    >>> build_table("Group", ["A", "B"], [Column("m", "Mean", [1.5, -2])], title="Means")
    Means
    Group  Mean
    A      1.50
    B      −2.00
    """
    *_, stub_id, group_id = unique([*(column.id for column in columns), "stub", "group"])
    written = [Column(stub_id, stubhead, list(stubs), align="left"), *columns]
    data = pd.DataFrame({column.id: column.data() for column in written})
    grouped = groups is not None and any(groups)
    if groups is not None and grouped:
        # great_tables gathers rows that share a group's name, so each run gets a name of its own.
        stretches = [(label, len(list(rows))) for label, rows in groupby(groups)]
        names = unique([text.plain(label) or "ungrouped" for label, _ in stretches])
        data[group_id] = pd.Series(names).repeat([size for _, size in stretches]).to_numpy()
    table = ApaTable(data, rowname_col=stub_id, groupname_col=group_id if grouped else None)
    if grouped:
        labels = dict(zip(names, (label for label, _ in stretches), strict=True))
        table = table.fmt(_as_html(labels.__getitem__), columns=group_id)
    table = _formatted(table, written).tab_stubhead(Marked(stubhead))
    table = _headed(table, columns)
    for depth in sorted(set(indents or ()) - {0}):
        rows = [row for row, indent in enumerate(indents or ()) if indent == depth]
        table = table.tab_stub_indent(rows, min(depth, 5))
    if title:
        table = table.tab_header(Marked(title))
    for note in filter(None, [*map(general_note, notes[:1]), *notes[1:]]):
        table = table.tab_source_note(Marked(note))
    taken = {run.text.strip() for note in notes[1:] for run in text.runs(note) if run.superscript}
    letters = [letter for letter in string.ascii_lowercase if letter not in taken]
    return table.opt_footnote_marks(letters).tab_options(stub_indent_length="16px")


def apa_table(table: Any, title: Any = None, note: Any = None) -> ApaTable:
    """Any data frame or `GT` as a table, in the notation that is in force."""
    if isinstance(table, GT):
        result = _adopted(table)
    else:
        first, *others = frame_columns(_pandas(table))
        data = pd.DataFrame({column.id: column.data() for column in (first, *others)})
        result = _headed(_formatted(ApaTable(data), [first, *others]), [first, *others])
        result = result.opt_footnote_marks("letters").tab_options(stub_indent_length="16px")
    if title is not None:
        result = result.tab_header(Marked(title) if isinstance(title, str) else title)
    if note is not None:
        result = result.tab_source_note(Marked(note) if isinstance(note, str) else note)
    return result


def _pandas(frame: Any) -> pd.DataFrame:
    frame = frame.to_pandas() if hasattr(frame, "to_pandas") else frame
    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise SpecificationError(
            f"apa_table() needs a pandas or polars DataFrame or a GT, not {type(frame).__name__}. "
            "Convert it with pandas.DataFrame()."
        )
    return frame.to_frame(frame.name or "Value") if isinstance(frame, pd.Series) else frame


def _adopted(source: GT) -> ApaTable:
    """The user's `GT`, with APA formats underneath the ones that it has."""
    table = ApaTable.__new__(ApaTable)
    vars(table).update(vars(source))
    if isinstance(source, ApaTable):
        return table
    columns = [column_of(name, name, values) for name, values in _pandas(source._tbl_data).items()]
    numbers = [column for column in columns if column.align == "number"]
    base = _formatted(table._replace(_formats=[], _substitutions=[]), numbers)
    if source._options.footnotes_marks.value == "numbers":
        base = base.opt_footnote_marks("letters")
    return base._replace(
        _formats=[*base._formats, *source._formats],
        _substitutions=[*base._substitutions, *source._substitutions],
    )


def _as_html(marked_of: Callable[[Any], str]) -> Callable[[Any], str]:
    return lambda value: Marked(marked_of(value)).to_html()


def _formatted(table: ApaTable, columns: Sequence[Column]) -> ApaTable:
    vars(table)["_notation"] = notation()
    for column in columns:
        table = table.fmt(_as_html(column.printer()), columns=column.id)
        # The data hold plain text, so that the user can select rows by what they see.
        for row, value in enumerate(column.values):
            if isinstance(value, str) and value != text.plain(value):
                marked = {text.plain(value): value}
                table = table.fmt(_as_html(marked.__getitem__), columns=column.id, rows=[row])
    return table.sub_missing(missing_text="")


def _headed(table: ApaTable, columns: Sequence[Column]) -> ApaTable:
    table = table.cols_label({column.id: Marked(column.label) for column in columns})
    for column in columns:
        table = table.cols_align(_ALIGNMENTS[column.align], columns=column.id)
    spans = [
        (label, [column.id for column in under])
        for label, under in groupby(columns, lambda column: column.spanner)
        if label
    ]
    names = unique([text.plain(label) for label, _ in spans])
    for name, (label, ids) in zip(names, spans, strict=True):
        table = table.tab_spanner(Marked(label), columns=ids, id=name)
    return table

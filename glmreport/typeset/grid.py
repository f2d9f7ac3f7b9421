"""A table as rows of cells, which is all that the writers know of it."""

from dataclasses import dataclass
from typing import Literal

Align = Literal["number", "left", "center", "right"]

# Lengths in ems of the table's type.
PADDING = 0.3
HANGING = 0.5
ROW_GAP = 0.25


@dataclass(frozen=True)
class Page:
    """The points inside the margins that a float may fill."""

    width: float
    height: float


# What fits both Letter and A4, less a little height, since heights are estimates.
PORTRAIT = Page(451.0, 635.0)
LANDSCAPE = Page(648.0, 440.0)


@dataclass(frozen=True)
class Line:
    """Marked text, with the blank ems either side that put its decimal point in line."""

    marked: str
    before: float = 0.0
    after: float = 0.0


@dataclass(frozen=True)
class Cell:
    """`indent` is in ems; `color` and `fill` are hexadecimal or empty; `rules` are its edges."""

    lines: tuple[Line, ...]
    column: int
    span: int = 1
    align: Align = "center"
    indent: float = 0.0
    color: str = ""
    fill: str = ""
    spanner: bool = False
    rules: tuple[str, ...] = ()

    @property
    def columns(self) -> range:
        return range(self.column, self.column + self.span)

    @property
    def side(self) -> str:
        """Where its lines are set. A number is padded to the shape of its column, and centred."""
        return "center" if self.align == "number" else self.align

    @property
    def hanging(self) -> float:
        return HANGING if self.align == "left" else 0.0


Row = tuple[Cell, ...]


@dataclass(frozen=True)
class Grid:
    """What a table says. `widths` and `width` are the points that the user asked for, if any."""

    title: str
    head: tuple[Row, ...]
    body: tuple[Row, ...]
    notes: tuple[str, ...]
    widths: tuple[float | None, ...]
    width: float | None = None


@dataclass(frozen=True)
class Layout:
    """A grid fitted to the page.

    `shares` are the columns' fractions of the page's width, `size` is the type in points beside
    12-point text, and the heights are in points. A `long` table does not fit one page with its
    title and notes. No page may end after a body row that is `kept`.
    """

    head: tuple[Row, ...]
    body: tuple[Row, ...]
    notes: tuple[str, ...]
    page: Page
    shares: tuple[float, ...]
    size: float
    head_height: float
    row_heights: tuple[float, ...]
    long: bool
    kept: tuple[bool, ...]

    @property
    def splits(self) -> bool:
        """Whether a page may end between two rows."""
        return not all(self.kept)

    @property
    def height(self) -> float:
        return self.head_height + sum(self.row_heights)

    def pieces(self) -> list[float]:
        """The height of each run of rows that stays on one page. The first has the headings."""
        pieces = [self.head_height]
        for height, follows in zip(self.row_heights, (True, *self.kept), strict=False):
            pieces[-1:] = [pieces[-1] + height] if follows else [pieces[-1], height]
        return pieces

    def share(self, cell: Cell) -> float:
        return sum(self.shares[column] for column in cell.columns)

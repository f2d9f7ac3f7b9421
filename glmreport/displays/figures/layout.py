"""Share out a figure's inches. Text gets the room that it needs, and the figure grows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
import plotnine as p9

from glmreport.displays.figures.labels import TEXT, TITLE, Label, fitted
from glmreport.typeset.figure import theme_apa

WIDTH = 6.0
#: The width of most numbers on a vertical axis.
NUMBERS = 0.45
_GAP, _MARGIN, _NARROWEST = 0.15, 0.3, 1.05
# The figure's own title has every label in full, so that of an axis can be cut short.
_MOST_TITLE_LINES = 4


@dataclass(frozen=True)
class Layout:
    """A grid of panels, each with the lines of its heading in `panels`; none for a single panel.

    `ticks` is the width of the vertical axis's labels, and `across` and `below` are the width and
    the height of the other's.
    """

    x_title: str
    y_title: str
    panels: Sequence[tuple[str, ...]] = ()
    most_columns: int | None = None
    ticks: float = NUMBERS
    across: float = 0
    below: float = 0.15
    least_height: float = 0
    free_y: bool = False
    width: float = WIDTH

    @cached_property
    def columns(self) -> int:
        count = max(len(self.panels), 1)
        usual = {4: 2}.get(count, min(count, 3 if count <= 6 or count == 9 else 4))
        room = self.width - self.ticks - 0.5
        return max(
            1, min(self.most_columns or usual, int(room / max(_NARROWEST, 2.1 * self.across)))
        )

    @property
    def rows(self) -> int:
        return math.ceil(max(len(self.panels), 1) / self.columns)

    @property
    def panel_height(self) -> float:
        usual = 2.9 if self.rows == 1 else min(1.4, max(4.6 / self.rows, 0.9))
        return max(usual, self.least_height)

    @cached_property
    def _y_title(self) -> Label:
        return fitted(self.y_title, self.rows * self.panel_height, TITLE, _MOST_TITLE_LINES)

    @property
    def area(self) -> float:
        """The width of the panels together, on which the x title and the legend are centred."""
        return self.width - self._y_title.height - self.ticks - _MARGIN

    @property
    def panel_width(self) -> float:
        between = _GAP + self.ticks * self.free_y
        return (self.area - between * (self.columns - 1)) / self.columns

    @cached_property
    def _headings(self) -> dict[tuple[str, ...], Label]:
        return {
            own: Label(
                tuple(line for text in own for line in fitted(text, self.panel_width).lines), TEXT
            )
            for own in self.panels
        }

    def crowds(self, texts: Sequence[str]) -> bool:
        """Whether any of these would need more than two lines above a panel."""
        return any(len(fitted(text, self.panel_width).lines) > 2 for text in set(texts))

    def headed(self, rows: Sequence[tuple[str, ...]]) -> pd.Categorical:
        """Each row's panel, as it is drawn."""
        drawn = {own: str(label) for own, label in self._headings.items()}
        return pd.Categorical([drawn[own] for own in rows], list(dict.fromkeys(drawn.values())))

    def parts(self, legend: float = 0, scales: str = "fixed", flipped: bool = False) -> list[Any]:
        """The theme, the axes' titles and the facets, with `legend` inches for a legend."""
        x_title = fitted(self.x_title, self.area, TITLE, _MOST_TITLE_LINES)
        strip = max((label.height + 0.12 for label in self._headings.values()), default=0)
        axes = (self.rows if scales != "fixed" else 1) * (self.below + 0.08)
        panels = self.rows * (self.panel_height + strip + _GAP)
        height = round(panels + axes + x_title.height + legend + 0.1, 2)
        titles = (str(x_title), str(self._y_title))[:: -1 if flipped else 1]
        found = [theme_apa(self.width, height), p9.labs(x=titles[0], y=titles[1])]
        if not self.panels:
            return found
        return [
            *found,
            p9.facet_wrap("panel", ncol=self.columns, scales=scales),  # type: ignore[arg-type]
            p9.theme(strip_text=p9.element_text(size=TEXT)),
        ]


def with_panels(
    layout: Layout, names: Sequence[str], rows: Sequence[tuple[str, ...]], order: Any = None
) -> tuple[Layout, pd.Categorical, str]:
    """Panels for the rows' values of some variables, each row's panel, and a sentence for the note.

    A variable's name heads each panel if there is room for it, and otherwise goes in the note.
    """
    distinct = list(dict.fromkeys(rows if order is None else (rows[k] for k in order)))
    layout = replace(layout, panels=distinct)
    prefixes, unnamed = [], []
    for place, name in enumerate(names):
        crowded = bool(name) and layout.crowds([f"{name}: {own[place]}" for own in distinct])
        prefixes.append(f"{name}: " if name and not crowded else "")
        unnamed += [(place, name)] if crowded else []
    named = {own: tuple(map(str.__add__, prefixes, own)) for own in distinct}
    layout = replace(layout, panels=list(named.values()))
    places = ["first ", "second ", "third ", "fourth "] if len(names) > 1 else [""]
    note = " ".join(
        f"The {places[place]}heading of each panel refers to “{name}”"
        + ("" if name.endswith(("?", ".", "!")) else ".")
        for place, name in unnamed
    )
    return layout, layout.headed([named[own] for own in rows]), note

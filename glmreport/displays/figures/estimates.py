"""Draw estimates: lines with bands along a number, or points with bars over levels."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from glmreport.displays.figures import parts
from glmreport.displays.figures.labels import fit_all, fitted, longest_word, ordered
from glmreport.displays.figures.layout import Layout, with_panels
from glmreport.results.estimates import Estimates
from glmreport.results.predictions import Axis
from glmreport.typeset.english import sentences


@dataclass(frozen=True)
class Split:
    """A way in which the rows differ: its name, and each row's label."""

    title: str
    labels: list[str]

    @property
    def count(self) -> int:
        return len(set(self.labels))


@dataclass(frozen=True)
class Drawing:
    """`x` holds numbers `along` an axis, or else labels.

    `series` becomes the legend if it has few enough values; it and `panels` otherwise make facets.
    """

    estimates: Estimates
    x: list[Any]
    along: Axis | None
    x_title: str
    y_title: str
    series: Split | None
    panels: list[Split]
    bounded: bool
    leading_zero: bool = False

    @property
    def _no_zero(self) -> bool:
        return self.bounded and not self.leading_zero

    def plot(self, null: float | None = None, from_zero: bool = False) -> tuple[p9.ggplot, str]:
        """The plot, and what its note must say of the marks in it."""
        legend = self.series if self.series and 1 < self.series.count <= parts.MOST_SERIES else None
        panels = [s for s in (self.series, *self.panels) if s and s is not legend and s.count > 1]
        frame = pd.DataFrame(self.estimates.columns())
        ticks = parts.tick_width(frame[["estimate", "conf_low", "conf_high"]], self._no_zero)
        across = parts.tick_width(self.x, False) if self.along else 0
        layout = Layout(self.x_title, self.y_title, ticks=ticks, across=across)
        layout, headings = _paneled(layout, frame, panels)
        sideways = self.along is None and self._crowded(layout)
        if self.along is not None:
            frame["x"] = self.x
        elif sideways:
            names = fit_all(self.x, 1.5 if panels else 2.4)
            each = max(0.09 * (legend.count if legend else 1), *(n.height for n in names.values()))
            layout = Layout(
                self.y_title,
                self.x_title,
                ticks=0.1 + max(name.width for name in names.values()),
                across=ticks,
                least_height=(each + 0.04) * (len(names) + 0.2),
            )
            layout, headings = _paneled(layout, frame, panels)
            frame["x"] = ordered(self.x, {x: names[x] for x in reversed(dict.fromkeys(self.x))})
        else:
            names = fit_all(self.x, self._level_width(layout))
            layout = replace(layout, below=max(name.height for name in names.values()))
            frame["x"] = ordered(self.x, names)

        frame["series"], scales, key_height = (
            parts.legend_for(legend.title, legend.labels, layout) if legend else ("", [], 0)
        )
        looks = {"color": "series"} if legend else {}
        plot = p9.ggplot(frame, p9.aes("x", "estimate", ymin="conf_low", ymax="conf_high", **looks))
        if null is not None:
            plot += p9.geom_hline(yintercept=null, color="#777777", size=0.4)
        layers, marks = (
            self._lines(frame, layout, bool(legend)) if self.along else (_points(bool(legend)), "")
        )
        plot += [
            *layers,
            parts.horizontal_scale(layout, self._no_zero, scale=p9.scale_y_continuous)
            if sideways
            else parts.vertical_scale(layout, self._no_zero),
            *layout.parts(key_height, flipped=sideways),
            *scales,
        ]
        if from_zero:
            whole = self.bounded and np.nanmax(frame[["estimate", "conf_high"]]) > 0.7
            plot += p9.expand_limits(y=[0, 1] if whole else [0])
        return plot + p9.coord_flip() if sideways else plot, sentences(headings, marks)

    def _level_width(self, layout: Layout) -> float:
        return layout.panel_width / (len(set(self.x)) + 0.2) - 0.06

    def _crowded(self, layout: Layout) -> bool:
        """Whether the levels' names cannot stand side by side, on a few lines each."""
        room = self._level_width(layout)
        return any(
            longest_word(text) > room or len(fitted(text, room).lines) > 4 for text in set(self.x)
        )

    def _lines(self, frame: pd.DataFrame, layout: Layout, legend: bool) -> tuple[list[Any], str]:
        assert self.along is not None
        rug, note = parts.rug(self.along.marks) if len(self.along.marks) else (None, "")
        fill, line = (p9.aes(fill="series"), p9.aes(linetype="series")) if legend else (None, None)
        banded = frame.dropna(subset="conf_low")
        band = p9.geom_ribbon(
            fill, banded, alpha=0.17 if legend else 0.2, color="none", show_legend=False
        )
        return [
            band,
            p9.geom_line(line, size=0.9),
            *filter(None, [rug]),
            parts.horizontal_scale(layout, whole=self.along.whole),
        ], note


def _paneled(layout: Layout, frame: pd.DataFrame, panels: list[Split]) -> tuple[Layout, str]:
    """The layout with its panels, which `frame` gets as a column, and a sentence for the note."""
    if not panels:
        return layout, ""
    if len(panels) > 1 and panels[-1].count <= 4:
        layout = replace(layout, most_columns=panels[-1].count)
    order = np.lexsort([pd.factorize(np.array(split.labels))[0] for split in reversed(panels)])
    rows = list(zip(*(split.labels for split in panels), strict=True))
    layout, frame["panel"], note = with_panels(layout, [s.title for s in panels], rows, order)
    return layout, note


def _points(legend: bool) -> list[Any]:
    dodge = p9.position_dodge(0.5)
    return [
        p9.geom_errorbar(width=0.15, position=dodge, na_rm=True, show_legend=False),
        p9.geom_point(
            p9.aes(shape="series", fill="series") if legend else None, position=dodge, size=2.6
        ),
    ]

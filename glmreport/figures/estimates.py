"""Draw estimates: lines with bands along a number, or points with bars over levels."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from glmreport.apa.figure import theme_apa
from glmreport.apa.text import plain
from glmreport.design.variables import Variable
from glmreport.figures import parts
from glmreport.inference.estimates import Estimates


@dataclass(frozen=True)
class Split:
    """A way in which the rows differ: its name, and each row's label."""

    title: str
    labels: list[str]

    @property
    def count(self) -> int:
        return len(set(self.labels))

    def heading(self, label: str) -> str:
        return f"{self.title}: {label}" if self.title else label


@dataclass(frozen=True)
class Drawing:
    """`x` holds numbers along the variable `along`, or else labels.

    `series` becomes the legend if it has few enough values; it and `panels` otherwise make facets.
    """

    estimates: Estimates
    x: list[Any]
    along: Variable | None
    x_title: str
    y_title: str
    series: Split | None
    panels: list[Split]
    bounded: bool

    def plot(self, null: float | None = None, from_zero: bool = False) -> tuple[p9.ggplot, str]:
        """The plot, and what its note must say of the marks in it."""
        legend = self.series if self.series and 1 < self.series.count <= parts.MOST_SERIES else None
        panels = [s for s in (self.series, *self.panels) if s and s is not legend and s.count > 1]
        frame = pd.DataFrame(self.estimates.columns())
        frame["series"] = parts.ordered(legend.labels if legend else [""] * len(frame), 30)
        facets, columns, rows = self._facets(frame, panels)
        frame["x"] = self.x if self.along else parts.ordered(self.x, self._level_width(columns))
        sideways = self.along is None and self._crowded(columns)
        height = 3.6 if rows == 1 else min(0.6 + 1.7 * rows, 6.6)
        if sideways:
            height = min(max(height, 1 + 0.22 * rows * len(set(self.x))), 6.8)
            frame["x"] = frame["x"].cat.reorder_categories(frame["x"].cat.categories[::-1])

        scales, key_height = parts.series_scales(legend.title, legend.labels) if legend else ([], 0)
        looks = {"color": "series"} if legend else {}
        plot = p9.ggplot(frame, p9.aes("x", "estimate", ymin="conf_low", ymax="conf_high", **looks))
        if null is not None:
            plot += p9.geom_hline(yintercept=null, color="#777777", size=0.4)
        layers, note = (
            self._lines(frame, bool(legend)) if self.along else (_points(bool(legend)), "")
        )
        plot += [
            *layers,
            *facets,
            parts.y_scale(self.bounded, breaks=parts.few_breaks if sideways and facets else True),
            theme_apa(6, height + key_height),
        ]
        plot += p9.labs(
            x=parts.label(self.x_title),
            y=parts.label(self.y_title, 70 if sideways else int(9.5 * height)),
        )
        plot += scales
        if from_zero:
            whole = self.bounded and np.nanmax(frame[["estimate", "conf_high"]]) > 0.7
            plot += p9.expand_limits(y=[0, 1] if whole else [0])
        return plot + p9.coord_flip() if sideways else plot, note

    def _level_width(self, columns: int) -> int:
        return 34 if self._crowded(columns) else 64 // columns // len(set(self.x))

    def _crowded(self, columns: int) -> bool:
        """Whether the levels' names cannot stand side by side."""
        longest = max(len(word) for text in self.x for word in plain(text).split() or [""])
        return (longest + 1) * len(set(self.x)) * columns > 64

    def _facets(self, frame: pd.DataFrame, panels: list[Split]) -> tuple[list[Any], int, int]:
        if not panels:
            return [], 1, 1
        count = math.prod(split.count for split in panels)
        columns = {4: 2}.get(count, min(count, 3 if count <= 6 or count == 9 else 4))
        columns = panels[-1].count if len(panels) > 1 and panels[-1].count <= 4 else columns
        named = [[split.heading(text) for text in split.labels] for split in panels]
        order = np.lexsort([pd.factorize(np.array(split.labels))[0] for split in reversed(panels)])
        titles = np.array(
            [
                "\n".join(parts.label(text, 66 // columns) for text in row)
                for row in zip(*named, strict=True)
            ]
        )
        frame["panel"] = pd.Categorical(titles, list(dict.fromkeys(titles[order])))
        style = p9.theme(strip_text=p9.element_text(size=9))
        return [p9.facet_wrap("panel", ncol=columns), style], columns, math.ceil(count / columns)

    def _lines(self, frame: pd.DataFrame, legend: bool) -> tuple[list[Any], str]:
        assert self.along is not None
        numbers, low, high = self.along.numbers, min(self.x), max(self.x)
        shown = numbers[(low <= numbers) & (numbers <= high)]
        rug, note = parts.rug(shown) if len(shown) else (None, "")
        steps = self.along.whole and high - low <= 7 and "panel" not in frame
        breaks: Any = list(range(math.ceil(low), math.floor(high) + 1)) if steps else True
        breaks = parts.few_breaks if "panel" in frame else breaks
        fill, line = (p9.aes(fill="series"), p9.aes(linetype="series")) if legend else (None, None)
        banded = frame.dropna(subset="conf_low")
        band = p9.geom_ribbon(
            fill, banded, alpha=0.17 if legend else 0.2, color="none", show_legend=False
        )
        return [
            band,
            p9.geom_line(line, size=0.9),
            *filter(None, [rug]),
            parts.x_scale(breaks=breaks),
        ], note


def _points(legend: bool) -> list[Any]:
    dodge = p9.position_dodge(0.5)
    return [
        p9.geom_errorbar(width=0.15, position=dodge, na_rm=True, show_legend=False),
        p9.geom_point(
            p9.aes(shape="series", fill="series") if legend else None, position=dodge, size=2.6
        ),
    ]

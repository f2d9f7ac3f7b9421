"""A figure that is laid out by hand, in inches from its top left corner."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9

from glmreport.displays.figures.labels import TEXT, Label
from glmreport.typeset.figure import theme_apa

Point = tuple[float, float]
_AXES = ("axis_line", "axis_text", "axis_title", "axis_ticks_major")
_LINE = Label(("",), TEXT).height


@dataclass
class Canvas:
    """In further `layers`, y is the negative of the distance from the top."""

    width: float
    height: float = 0
    layers: list[Any] = field(default_factory=list)
    _texts: list[tuple[float, float, str, str]] = field(default_factory=list)
    _lines: list[tuple[Any, ...]] = field(default_factory=list)
    _heads: list[tuple[float, ...]] = field(default_factory=list)

    def write(self, text: Label | str, x: float, y: float, align: str, at: str = "center") -> None:
        """`at` says whether y is the text's "top", "center" or "bottom"."""
        lines = text.lines if isinstance(text, Label) else (text,)
        top = y - len(lines) * _LINE * {"top": 0, "center": 0.5, "bottom": 1}[at]
        for place, line in enumerate(lines):
            if line:
                drawn = str(Label((line,), TEXT))
                self._texts.append((x, -top - (place + 0.78) * _LINE, drawn, align))

    def line(self, start: Point, end: Point, color: str = "black") -> None:
        self._lines.append((start[0], -start[1], end[0], -end[1], color))

    def arrow(self, start: Point, end: Point) -> None:
        """Its head is drawn here, since plotnine's is stretched by the panel's shape."""
        self.line(start, end)
        tip = complex(*end)
        back = 0.085 * np.exp(1j * np.angle(complex(*start) - tip))
        corners = (tip, tip + back * (1 + 0.35j), tip + back * (1 - 0.35j))
        self._heads += [(own.real, -own.imag, len(self._lines)) for own in corners]

    def box(self, left: float, top: float, right: float, bottom: float) -> None:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        for place, corner in enumerate(corners):
            self.line(corners[place - 1], corner)

    def plot(self) -> p9.ggplot:
        ends = ["x", "y", "xend", "yend"]
        segment = p9.aes(**dict(zip(ends, ends, strict=True)))
        lines = pd.DataFrame(self._lines, columns=[*ends, "color"])
        plot = p9.ggplot() + p9.geom_segment(
            segment, lines, color=list(lines["color"]), size=0.5, lineend="projecting"
        )
        if self._heads:
            heads = pd.DataFrame(self._heads, columns=["x", "y", "arrow"])
            plot += p9.geom_polygon(p9.aes("x", "y", group="arrow"), heads, fill="black")
        texts = pd.DataFrame(self._texts, columns=["x", "y", "text", "align"])
        plot += [
            *self.layers,
            p9.geom_text(
                p9.aes("x", "y", label="text", ha="align"), texts, size=TEXT, va="baseline"
            ),
            p9.coord_cartesian(
                (-0.02, self.width + 0.02), (-self.height - 0.02, 0.02), expand=False
            ),
            theme_apa(round(self.width, 2), round(self.height + 0.04, 2)),
            p9.theme(plot_margin=0, **dict.fromkeys(_AXES, p9.element_blank())),
        ]
        return plot

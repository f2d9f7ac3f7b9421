"""Scales, legends and layers that every figure shares."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from glmreport.displays.figures.labels import TEXT, TITLE, fit_all, fitted, ordered
from glmreport.displays.figures.layout import Layout
from glmreport.typeset.fonts import inches
from glmreport.typeset.notation import Notation, notation
from glmreport.typeset.numbers import number

# Colour-blind readers can tell these apart; in greyscale the line types and shapes do it.
COLORS = ("#000000", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00")
LINES = ("solid", "dashed", "dotted", "dashdot", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1)))
SHAPES = ("o", "^", "s", "D", "v", "P")
MOST_SERIES = len(COLORS)
_KEY = 0.56  # inches for a legend's key and the space around it


def _ticks(breaks: Sequence[float], bounded: bool) -> list[str]:
    exact = (
        d for d in range(13) if np.allclose(np.round(breaks, d), breaks, rtol=1e-9, atol=1e-14)
    )
    places = max(next(exact, 12), 2 * bounded)
    years = len(breaks) > 0 and 1_500 <= min(breaks) <= max(breaks) <= 2_200
    return [f"{value:.{places}f}" if years else number(value, places, bounded) for value in breaks]


def _labels(bounded: bool) -> Any:
    return partial(_ticks_in, notation(), bounded)


def _ticks_in(own: Notation, bounded: bool, breaks: Sequence[float]) -> list[str]:
    """Ticks are printed when the figure is drawn, but in the notation of its making."""
    with own.in_force():
        return _ticks(breaks, bounded)


def tick_width(values: Any, bounded: bool) -> float:
    """About the inches that the labels of an axis over these values need."""
    breaks = _breaks((np.nanmin(values), np.nanmax(values)), 6, False)
    return 0.1 + max(inches(text, TEXT) for text in _ticks(breaks or [0.0], bounded))


def _breaks(limits: tuple[float, float], most: int, whole: bool) -> list[float]:
    found = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole).tick_values(*limits)
    return [value for value in found if limits[0] <= value <= limits[1]]


def _across(
    limits: tuple[float, float], room: float, bounded: bool, whole: bool, neighbours: bool
) -> list[float]:
    """As many breaks as have room for their labels side by side."""
    low, high = limits
    scale, thinned = room / (high - low), []
    for most in range(11 if whole else 9, 1, -1):
        breaks = _breaks(limits, most, whole)
        widths = [inches(text, TEXT) for text in _ticks(breaks, bounded)]
        # A label that overhangs its panel would meet the next panel's.
        inside = [
            value
            for value, width in zip(breaks, widths, strict=True)
            if not neighbours or min(value - low, high - value) * scale >= width / 2 - 0.05
        ]
        if len(inside) > 1:
            stride = math.ceil(
                (max(widths) + max(0.12, room / 20)) / scale / (inside[1] - inside[0])
            )
            if stride == 1:
                return inside
            thinned.append(inside[::stride])
    # One tick gives no scale, so every second or third of a finer set is better.
    return max(thinned[::-1], key=len, default=_breaks(limits, 2, whole)[:1])


def horizontal_scale(
    layout: Layout, bounded: bool = False, whole: bool = False, scale: Any = p9.scale_x_continuous
) -> Any:
    """A `whole` variable gets whole numbers at its ticks."""
    breaks = partial(
        _across,
        room=layout.panel_width,
        bounded=bounded,
        whole=whole,
        neighbours=layout.columns > 1,
    )
    return scale(labels=_labels(bounded), breaks=breaks)


def vertical_scale(layout: Layout, bounded: bool = False) -> Any:
    breaks = partial(_breaks, most=7 if layout.panel_height > 2 else 4, whole=False)
    return p9.scale_y_continuous(labels=_labels(bounded), breaks=breaks)


def legend_for(title: str, labels: Sequence[str], layout: Layout) -> tuple[Any, list[Any], float]:
    """Each row's series, one legend for colour, fill, line type and shape, and its height."""
    room = layout.width - 0.3
    keys = fit_all(labels, room - _KEY)
    count, each = len(keys), max(key.width for key in keys.values()) + _KEY
    name = fitted(title, room, TITLE, most=3)
    beside = name.width + 0.15 + each * min(count, 3) <= room
    fitting = max(1, min(count, int((room - (name.width + 0.15) * beside) / each)))
    rows, colors = -(-count // fitting), COLORS[:count]
    across = each * -(-count // rows)
    width = across + name.width + 0.15 if beside else max(across, name.width)
    scales = [
        p9.scale_color_manual(colors, name=str(name)),
        p9.scale_fill_manual(colors, name=str(name)),
        p9.scale_linetype_manual(LINES[:count], name=str(name)),
        p9.scale_shape_manual(SHAPES[:count], name=str(name)),
        p9.guides(color=p9.guide_legend(nrow=rows, byrow=True)),
        p9.theme(
            legend_key_width=30,
            legend_title_position="left" if beside else "top",
            # It is centred on the panels, which would push a wide one off the figure's right edge.
            legend_justification_bottom="center" if width <= layout.area else "right",
        ),
    ]
    key_height = max(0.25, *(key.height + 0.05 for key in keys.values()))
    return (
        ordered(labels, keys),
        scales,
        0.15 + rows * key_height + (name.height + 0.05) * (not beside),
    )


def rug(ticks: NDArray[Any]) -> tuple[Any, str]:
    """Ticks where the data lie, and the note's sentence on them. Tied values are spread out."""
    distinct, places, counts = np.unique(ticks, return_inverse=True, return_counts=True)
    tied = 1 < len(distinct) <= 30 and counts.max() > 3
    if tied:
        share = np.arange(len(ticks)) - np.searchsorted(ticks, ticks) - (counts[places] - 1) / 2
        ticks = ticks + share / counts.max() * 0.3 * np.diff(distinct).min()
    layer = p9.geom_rug(
        p9.aes(x="x"),
        pd.DataFrame({"x": ticks}),
        inherit_aes=False,
        alpha=0.4,
        size=0.3,
        length=0.025,
    )
    words = "Marks along the horizontal axis show where the data lie"
    return layer, f"{words}; wider ones stand for more observations." if tied else f"{words}."

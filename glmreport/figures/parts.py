"""Scales, labels and layers that every figure shares."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotnine as p9
from matplotlib.ticker import MaxNLocator

from glmreport.apa.figure import literal
from glmreport.apa.numbers import number
from glmreport.apa.text import plain
from glmreport.design import Array
from glmreport.wording.english import capitalized

# Colour-blind readers can tell these apart; in greyscale the line types and shapes do it.
COLORS = ("#000000", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00")
LINES = ("solid", "dashed", "dotted", "dashdot", (0, (8, 2)), (0, (4, 1, 1, 1, 1, 1)))
SHAPES = ("o", "^", "s", "D", "v", "P")
MOST_SERIES = len(COLORS)
_MOST_TICKS = 400


def label(marked: str, width: int = 60) -> str:
    """A label that is drawn as typed, on as many lines as it needs."""
    marked = capitalized(marked)
    if len(plain(marked)) <= width:
        return literal(marked)
    if aside := re.fullmatch(r"(.+) (\([^()]*\))", marked):  # which breaks best before it
        return f"{label(aside[1], width)}\n{label(aside[2], max(width, 12))}"
    wrap = partial(textwrap.wrap, plain(marked), break_long_words=False)
    even = next(
        lines for size in range(1, width + 1) if len(lines := wrap(size)) <= len(wrap(width))
    )
    return "\n".join(map(literal, even))


def ordered(labels: Iterable[str], width: int = 60) -> pd.Categorical:
    """Labels in their order of first appearance."""
    marked = list(labels)
    drawn = {text: label(text, width) for text in marked}
    return pd.Categorical([drawn[text] for text in marked], list(dict.fromkeys(drawn.values())))


def _ticks(breaks: Sequence[float], bounded: bool) -> list[str]:
    exact = (
        d for d in range(13) if np.allclose(np.round(breaks, d), breaks, rtol=1e-9, atol=1e-14)
    )
    places = max(next(exact, 12), 2 * bounded)
    years = len(breaks) > 0 and 1_500 <= min(breaks) <= max(breaks) <= 2_200
    return [number(value, places, bounded).replace(",", "" if years else ",") for value in breaks]


def few_breaks(limits: tuple[float, float]) -> list[float]:
    """For a narrow panel, in which more would collide."""
    return list(MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(*limits))


def x_scale(bounded: bool = False, **settings: Any) -> Any:
    return p9.scale_x_continuous(labels=partial(_ticks, bounded=bounded), **settings)


def y_scale(bounded: bool = False, **settings: Any) -> Any:
    return p9.scale_y_continuous(labels=partial(_ticks, bounded=bounded), **settings)


def series_scales(title: str, labels: Iterable[str]) -> tuple[list[Any], float]:
    """One legend for colour, fill, line type and shape, and its height in inches."""
    lengths = [min(len(plain(text)), 30) for text in set(labels)]
    count, name = len(lengths), label(title, 24)
    fitting = max(1, min(count, (76 - min(len(title), 24)) // (max(lengths) + 7)))
    rows, colors = -(-count // fitting), COLORS[:count]
    legend = p9.guide_legend(nrow=rows, byrow=True)
    scales = [
        p9.scale_color_manual(colors, name=name),
        p9.scale_fill_manual(colors, name=name),
        p9.scale_linetype_manual(LINES[:count], name=name),
        p9.scale_shape_manual(SHAPES[:count], name=name),
        p9.guides(color=legend),
        p9.theme(legend_key_width=30),
    ]
    return scales, 0.15 + 0.25 * rows


def rug(values: Array) -> tuple[Any, str]:
    """Ticks where the data lie, and the note's sentence on them. Tied values are spread out."""
    ticks = np.quantile(values, np.linspace(0, 1, min(len(values), _MOST_TICKS)), method="nearest")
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

"""The figure that sets imputed values beside the observed ones."""

from itertools import pairwise

import numpy as np
import pandas as pd
import plotnine as p9

from glmreport.displays.figures import parts
from glmreport.displays.figures.labels import TEXT, fitted
from glmreport.displays.figures.layout import Layout
from glmreport.results.missing import Distribution, Distributions
from glmreport.styles.style import APA, Style
from glmreport.typeset.english import sentences, series
from glmreport.typeset.figure import ApaFigure, build_figure
from glmreport.typeset.numbers import counted, number, percent, whole
from glmreport.typeset.text import italic

_N = italic("n")


def distributions_figure(result: Distributions, style: Style = APA) -> ApaFigure:
    count = len(result.rows)
    columns, room = (1, 2.2) if count == 1 else (2, 1.3)
    bars = [
        [fitted(text, room, TEXT, 2 if len(own.observed) <= 4 else 1) for text in _bars(own)]
        for own in result.rows
    ]
    labels = [own.variable.label for own in result.rows]
    headings = [(f"{own.variable.label} ({_N} = {whole(own.count)})",) for own in result.rows]
    layout = Layout(
        "Percentage of values",
        "",
        headings,
        most_columns=columns,
        ticks=0.1 + max(label.width for own in bars for label in own),
        free_y=True,
        width=4.5 if count == 1 else 6,
    )
    frame = pd.concat(map(_shares, result.rows), keys=range(count), names=["number", "bar"])
    frame = frame.reset_index()
    frame["panel"] = layout.headed([headings[own] for own in frame["number"]])
    # Each bar has a place of its own, since two variables may have the same words for their levels.
    frame["place"] = pd.Categorical(frame.index.astype(str), frame.index.astype(str)[::-1])
    texts = dict(zip(frame["place"], (str(label) for own in bars for label in own), strict=True))
    plot = p9.ggplot(frame.assign(first="Observed", second="Imputed"), p9.aes(y="place"))
    plot += [
        p9.geom_tile(p9.aes("observed / 2", width="observed", fill="first"), height=0.8),
        p9.geom_segment(p9.aes("low", xend="high", yend="place", color="second"), size=0.5),
        p9.geom_point(p9.aes("imputed", color="second"), size=1.3),
        p9.scale_fill_manual(["#BBBBBB"], name=""),
        p9.scale_color_manual(["#000000"], name=""),
        p9.guides(fill=p9.guide_legend(order=1), color=p9.guide_legend(order=2)),
        p9.scale_y_discrete(labels=lambda places: [texts[place] for place in places]),
        parts.horizontal_scale(layout),
        *layout.parts(0.4, "free"),
        p9.theme(legend_box="horizontal", legend_title=p9.element_blank()),
    ]
    note = sentences(
        f"Each {_N} is the number of values that were imputed.",
        f"Points are averages over {counted(len(result.rows[0].imputed), 'imputation')}, and lines "
        f"span the middle {percent(0.9)} of them.",
        "Percentages are unweighted." if result.unweighted else "",
        "Imputed values are expected to differ from the observed ones as far as the cases with "
        "missing values differ from the rest on other variables.",
        f"The figure leaves out {counted(result.left_out, 'variable')} with fewer imputed values."
        if result.left_out
        else "",
    )
    alt = (
        f"Bar charts of the observed values of {series(labels)}, with points for the imputed ones."
    )
    title = style.title("distributions of the observed and imputed values")
    return build_figure(plot, title=title, note=note, alt=alt)


def _shares(own: Distribution) -> pd.DataFrame:
    low, high = np.quantile(own.imputed, [0.05, 0.95], axis=0)
    shares = {
        "observed": own.observed,
        "imputed": own.imputed.mean(axis=0),
        "low": low,
        "high": high,
    }
    return 100 * pd.DataFrame(shares)


def _bars(own: Distribution) -> list[str]:
    if not own.cuts:
        named = [own.variable.level(level) for level in own.variable.levels]
        return named + ["Other"] * (len(own.observed) - len(named))
    decimals = next(
        (d for d in range(12) if np.allclose(np.round(own.cuts, d), own.cuts, 1e-9, 0)), 12
    )
    years = 1_500 <= own.cuts[0] <= own.cuts[-1] <= 2_200

    def text(value: float) -> str:
        return f"{value:.{decimals}f}" if years else number(value, decimals)

    ends = ((text(low), text(high - own.whole)) for low, high in pairwise(own.cuts))
    dash = " to " if own.cuts[0] < 0 else "–"
    between = [low if low == high else f"{low}{dash}{high}" for low, high in ends]
    first = f"≤ {text(own.cuts[0] - 1)}" if own.whole else f"< {text(own.cuts[0])}"
    heap = [] if own.heap is None else [f"{own.heap:g}".replace("-", "−")]
    if own.heap is not None:
        low, high = text(own.heap + own.whole), text(own.cuts[0] - own.whole)
        first = low if low == high else f"{'' if own.whole else '> '}{low}{dash}{high}"
    return [*heap, first, *between, f"≥ {text(own.cuts[-1])}"]

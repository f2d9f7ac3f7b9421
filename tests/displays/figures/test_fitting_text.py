"""Every figure's text is inside it, and no text is printed over another."""

from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.text import Text

import glmreport as gr

QUESTION = (
    "Over the last two weeks, how often have you been bothered by feeling down, depressed, or "
    "hopeless about {}, for most of the day?"
)
ANSWERS = [
    "Not at all, or so rarely that I cannot remember the last time",
    "On several days, but fewer than half of the days in the period",
    "Nearly every day, and for most of each day on which it happened",
]


@cache
def survey():
    rng, n = np.random.default_rng(4), 900
    return pd.DataFrame(
        {
            "y": rng.binomial(1, 0.4, n),
            "visits": rng.poisson(3, n),
            "income": rng.normal(600_000, 150_000, n),
            "days": rng.integers(0, 11, n),
            "answer": rng.choice(ANSWERS, n),
            "job": rng.choice([f"Occupational group {k:02}" for k in range(12)], n),
            "code": rng.choice(
                [f"a_very_long_column_value_without_any_spaces_{k}" for k in "ab"], n
            ),
            "rating": rng.integers(1, 8, n),
        }
    )


@cache
def fitted(outcome="y", family="logistic", long=True):
    labels = {name: QUESTION.format(name) for name in survey()} if long else {}
    terms = [name for name in ("income", "days", "answer", "job", "code") if name != outcome]
    return gr.fit(f"{outcome} ~ {' + '.join(terms)}", survey(), family, labels=labels, ci="delta")


FIGURES = {
    "legend": lambda: gr.qoi_plot(fitted(), "days", "answer"),
    "levels": lambda: gr.qoi_plot(fitted(), "answer", "code"),
    "twelve levels": lambda: gr.qoi_plot(fitted(), "job", "answer"),
    "twelve panels": lambda: gr.qoi_plot(fitted(), "income", "job"),
    "short labels": lambda: gr.qoi_plot(fitted(long=False), "income", ["code", "job"]),
    "levels in panels": lambda: gr.qoi_plot(fitted(), "job", ["code", "answer"]),
    "categories": lambda: gr.qoi_plot(fitted("rating", "ordinal"), "days", "code"),
    "contrasts": lambda: gr.contrast_plot(fitted(), "answer", "code"),
    "contrast curves": lambda: gr.contrast_plot(fitted(), "job", "income"),
    "link": lambda: gr.link_plot(fitted("answer", "multinomial")),
    "calibration": lambda: gr.fit_plot(fitted("rating", "ordinal")),
    "rootogram": lambda: gr.fit_plot(fitted("visits", "poisson")),
}


def printed(figure, monkeypatch):
    """The drawn figure, and the box of each text that was put on it."""
    drawn, texts, draw = figure.draw(), {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip() and isinstance(renderer, RendererAgg):
            texts[text] = text.get_window_extent(renderer)

    monkeypatch.setattr(Text, "draw", record)
    FigureCanvasAgg(drawn).draw()
    return drawn, texts


@pytest.mark.parametrize(
    "name",
    [
        name if name in ("legend", "levels") else pytest.param(name, marks=pytest.mark.slow)
        for name in FIGURES
    ],
)
@pytest.mark.slow
def test_text_fits_and_leaves_room_for_the_panels(name, monkeypatch):
    drawn, texts = printed(FIGURES[name](), monkeypatch)
    assert len(texts) > 5
    for text, box in texts.items():
        assert all(drawn.bbox.padded(1).contains(*corner) for corner in box.corners()), text
    for (one, first), (other, second) in combinations(texts.items(), 2):
        assert not first.padded(-0.5).overlaps(second.padded(-0.5)), (one, other)
    for panel in drawn.axes:
        width, height = panel.get_position().size * drawn.get_size_inches()
        assert width > 0.9 and height > 0.8


@pytest.mark.parametrize(("most", "by"), [(10, None), (2, None), (3, "job")])
def test_whole_numbers_get_whole_ticks(most, by):
    data = survey().assign(days=lambda d: d.days % (most + 1)).iloc[:400]
    data["job"] = np.arange(400) % 7
    model = gr.fit("y ~ days + C(job)", data, "logistic", ci="delta")
    for panel in gr.qoi_plot(model, "days", by).draw().axes:
        assert len(panel.get_xticks()) > 1 and not (panel.get_xticks() % 1).any()


def test_a_name_too_long_for_the_panels_is_in_the_note():
    figure = FIGURES["twelve panels"]()
    assert QUESTION.format("job") in figure.apa_note
    assert "bothered" not in " ".join(figure.data.panel.cat.categories)

"""Every table, sentence and figure's data, as text in which a change can be reviewed.

After a change that is meant, run pytest with GLMREPORT_UPDATE_SNAPSHOTS=1 and read the diff.
"""

import os
import re
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from plotnine import ggplot

import glmreport as gr
from glmreport.typeset.section import Float, Section
from glmreport.typeset.text import plain
from tests.snapshots.cases import DATA, DISPLAYS, MODELS, SPECIAL, STYLED

# Versions, and checksums of numbers whose last bit can differ between machines.
VARYING = re.compile(r"\b\d+\.\d+\.\d+\w*|\b[0-9a-f]{64}\b")


def frame_text(frame):
    return frame.to_csv(index=False, float_format="%.3g", lineterminator="\n").strip()


def as_text(shown):
    if isinstance(shown, Section):
        blocks = (b.item if isinstance(b, Float) else plain(b.marked) for b in shown.blocks)
        return "\n\n".join(map(as_text, blocks))
    if isinstance(shown, ggplot):
        data = shown.data
        numbers = data.select_dtypes("float").round(9)
        rows = data.assign(**numbers).iloc[:: len(data) // 7 + 1]
        texts = (shown.apa_title, shown.apa_note, shown.apa_alt, shown.labels.x, shown.labels.y)
        size = f"{shown.theme.getp('figure_size')} in, {len(data)} rows"
        return "\n".join([*map(plain, texts), size, frame_text(rows)])
    if isinstance(shown, pd.DataFrame):
        return frame_text(shown.round(6))
    return shown if isinstance(shown, str) else repr(shown)


def output(call, *models):
    try:
        shown = eval(f"gr.{call}", {"gr": gr, "model": models[0], "models": models, "data": DATA})
    except gr.GlmReportError as error:
        return f"Refused: {error}"
    return VARYING.sub("#", as_text(shown))


def check(name, sections):
    file, text = Path(__file__).with_name(f"{name}.txt"), "\n\n".join(sections) + "\n"
    if os.environ.get("GLMREPORT_UPDATE_SNAPSHOTS"):
        file.write_text(text, encoding="utf-8", newline="\n")
    assert text.splitlines() == file.read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("name", MODELS)
def test_model(name):
    model = MODELS[name]()
    calls = [call for call in DISPLAYS if "'age'" not in call or "age" in model.predictors]
    check(name, [f"## {call}\n\n{output(call, model)}" for call in calls])


@pytest.mark.parametrize(
    ("name", "style", "calls"),
    [("further", "apa", SPECIAL), ("ama", "ama", STYLED), ("economics", "economics", STYLED)],
)
def test_further_displays(name, style, calls):
    model = cache(lambda name: MODELS[name]())
    with gr.use_style(style):
        shown = [
            f"## {call}, of {names}\n\n{output(call, *map(model, names))}" for call, *names in calls
        ]
    check(name, shown)

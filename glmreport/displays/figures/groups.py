"""The caterpillar plot of a multilevel model's groups."""

import numpy as np
import pandas as pd
import plotnine as p9

from glmreport.displays.figures import parts
from glmreport.displays.figures.layout import Layout, with_panels
from glmreport.results.group_effects import Deviations, GroupEffects
from glmreport.styles.style import APA, Style
from glmreport.styles.wording import groups as words
from glmreport.styles.wording.methods import sample_size
from glmreport.styles.wording.outcome import model_of
from glmreport.typeset import numbers
from glmreport.typeset.english import capitalized, sentences
from glmreport.typeset.figure import ApaFigure, build_figure

_MOST_DRAWN = 300


def groups_figure(result: GroupEffects, style: Style = APA) -> ApaFigure:
    model, effects = result.model, result.effects
    frames = [_ranked(own, result.reach) for own in effects]
    frame, scale = pd.concat(frames, ignore_index=True), model.family.scale
    layout = Layout(
        "Groups, in order of their estimates",
        "Deviation from the fixed effect" + (f" ({scale} scale)" if scale else ""),
        ticks=parts.tick_width(frame[["conf_low", "conf_high"]], False),
        free_y=len(effects) > 1,
        most_columns=2,
    )
    rows = [_heading(own) for own, drawn in zip(effects, frames, strict=True) for _ in drawn.index]
    layout, frame["panel"], _ = with_panels(layout, [""], rows)
    few = max(map(len, frames)) <= 60
    plot = p9.ggplot(frame, p9.aes("rank", "estimate", ymin="conf_low", ymax="conf_high"))
    plot += [
        p9.geom_linerange(color="#999999", size=0.5 if few else 0.25),
        p9.geom_hline(yintercept=0, linetype="dashed", size=0.4),
        p9.geom_point(size=1.1 if few else 0.3),
        parts.horizontal_scale(layout, whole=True),
        parts.vertical_scale(layout),
        *layout.parts(scales="free"),
    ]
    thinned = any(len(own.modes) > _MOST_DRAWN for own in effects)
    note = sentences(
        f"{sample_size(model)}.",
        "Each point is a group’s conditional mode, which is shrunk toward zero. Error bars show "
        f"{numbers.level(result.level)} intervals from the conditional standard deviations, and "
        "take the model’s parameters as known.",
        f"Where there are more groups, {_MOST_DRAWN} evenly spaced ranks are drawn."
        if thinned
        else "",
    )
    title = f"group effects in the {model_of(model)}"
    alt = f"Caterpillar plot of the {title}: ranked points with error bars."
    return build_figure(plot, title=style.title(title), note=note, alt=alt)


def _heading(own: Deviations) -> tuple[str]:
    effect = f"{own.label} slope" if own.label else "intercept"
    return (capitalized(f"{words.heading(own.term)}: {effect}"),)


def _ranked(own: Deviations, reach: float) -> pd.DataFrame:
    ranks = np.unique(np.linspace(0, len(own.modes) - 1, _MOST_DRAWN).round().astype(int))
    drawn = np.argsort(own.modes, kind="stable")[ranks]
    modes, arms = own.multiplier * own.modes[drawn], own.multiplier * reach * own.sds[drawn]
    limits = {"conf_low": modes - arms, "conf_high": modes + arms}
    return pd.DataFrame({"rank": ranks + 1, "estimate": modes, **limits})

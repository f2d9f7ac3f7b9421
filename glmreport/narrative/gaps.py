"""Sentences on how the difference between two groups changes along a curve."""

from collections.abc import Callable

import numpy as np

from glmreport.estimands.shape import Curves
from glmreport.narrative.paragraph import Paragraph
from glmreport.narrative.story import NOTICEABLE, SIGN, Story
from glmreport.styles.wording.values import who
from glmreport.typeset.english import series


def state_gap(
    paragraph: Paragraph, story: Story, name: str, curves: Curves, near: Callable[[float], str]
) -> None:
    view, category = story.view, story.categories[0]
    (start, *_, end), label = view.points, view.model.label(view.focal)
    upper, lower, opening = story.furthest_apart(name, category)
    if view.table.estimate[upper, 0, category] < view.table.estimate[lower, 0, category]:
        upper, lower = lower, upper
    pairs = [(story.at(lower, point), story.at(upper, point)) for point in (start, end)]
    first, last = (view.difference(*pair)[category] for pair in pairs)
    second = view.difference(*pairs[0], *pairs[1])[category]
    gaps = curves.values[upper, :, category] - curves.values[lower, :, category]
    one, other = (who(view.model, {name: view.groups[g][name]}) for g in (upper, lower))
    printer, crossed = story.difference_printer(first, last, second), bool(gaps.min() < 0)
    subject = f"{opening}the difference between {one} and {other}{SIGN * crossed}"
    if story.negligible(np.ptp(gaps)):
        paragraph.add(
            f"{subject} was {paragraph.value(printer, first)}, {paragraph.p(first)}, which "
            f"the model makes the same at every value of {label}"
        )
        return
    verb, changed = "went", paragraph.significant(second)
    bulges = gaps.max() > NOTICEABLE * max(gaps[0], gaps[-1])
    if changed and not crossed and not bulges:
        verb = "widened" if second.estimate > 0 else "narrowed"
    elif changed and last.estimate < 0 and all(map(paragraph.significant, (first, last))):
        verb = "reversed,"
    paragraph.add(
        f"{subject} {verb} from {paragraph.value(printer, first)} when {label} was "
        f"{story.value(start)} to {paragraph.value(printer, last)} when it was {story.value(end)}, "
        f"a {'' if changed else 'nonsignificant '}change of {paragraph.value(printer, second)}, "
        f"{paragraph.p(second)}",
        story.without_interaction(name) * changed,
    )
    if crossed:
        places = curves.axis[1:][np.diff(gaps > 0)]
        paragraph.add(f"the two fitted curves crossed at {series(map(near, places))}")
    elif bulges:
        widest = near(curves.axis[gaps.argmax()])
        paragraph.add(f"the gap was widest in between, where {label} was {widest}")

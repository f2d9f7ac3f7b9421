"""The flow of a sample through its exclusions, to the rows of each model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from glmreport.displays.figures.canvas import Canvas
from glmreport.displays.figures.labels import TEXT, Label, fitted
from glmreport.results.model import Exclusion, SampleFacts
from glmreport.results.sample import Flow
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.clusters import groups_counted
from glmreport.styles.wording.methods import N
from glmreport.typeset.english import sentences, series
from glmreport.typeset.figure import ApaFigure, build_figure
from glmreport.typeset.numbers import whole
from glmreport.typeset.text import italic, plain

# In inches.
_WIDTH, _BOX, _PAD, _GAP, _INDENT = 6.0, 2.65, 0.09, 0.25, 0.14
_LINE = Label(("",), TEXT).height * 1.1
_CENTRE = _WIDTH / 2


@dataclass
class _Diagram:
    """Boxes along a central line, and to its sides. Distances run down from the top."""

    canvas: Canvas = field(default_factory=lambda: Canvas(_WIDTH))
    depth: float = 0
    #: Where the central line left the last box.
    start: float = 0

    def box(self, left: float, heading: str, items: Sequence[str]) -> float:
        """Gives its height. One with no items is centred."""
        lines = [(0.0, line) for line in fitted(heading, _BOX - 2 * _PAD).lines]
        for item in items:
            first, *rest = fitted(item, _BOX - 2 * _PAD - 2 * _INDENT).lines
            lines += [(_INDENT, first), *((2 * _INDENT, line) for line in rest)]
        for place, (indent, line) in enumerate(lines):
            x, align = (left + _PAD + indent, "left") if items else (left + _BOX / 2, "center")
            self.canvas.write(line, x, self.depth + _PAD + (place + 0.5) * _LINE, align)
        height = len(lines) * _LINE + 2 * _PAD
        self.canvas.box(left, self.depth, left + _BOX, self.depth + height)
        self.canvas.height = max(self.canvas.height, self.depth + height)
        return height

    def stage(self, heading: str, items: Sequence[str] = ()) -> None:
        if self.start:
            self.canvas.arrow((_CENTRE, self.start), (_CENTRE, self.depth))
        self.start = self.depth + self.box(_CENTRE - _BOX / 2, heading, items)
        self.depth = self.start + _GAP

    def beside(self, *boxes: tuple[str, Sequence[str]]) -> float:
        """One box to the right of the line, or one to each side. Gives the arrows' depth."""
        lefts = [0, _WIDTH - _BOX][-len(boxes) :]
        heights = [self.box(left, *own) for left, own in zip(lefts, boxes, strict=True)]
        level = self.depth + min(heights) / 2
        for left in lefts:
            self.canvas.arrow((_CENTRE, level), (left or _BOX, level))
        self.depth += max(heights) + _GAP
        return level


def _counted(words: str, count: int) -> str:
    return f"{words} ({italic('n')} = {whole(count)})"


def _excluded(exclusions: Sequence[Exclusion]) -> tuple[str, list[str]]:
    total = _counted("Excluded", sum(own.count for own in exclusions))
    return total, [_counted(own.reason, own.count) for own in exclusions]


def _lost(result: Flow, sample: SampleFacts) -> list[Exclusion]:
    missing = [Exclusion("missing values", sample.excluded)] if sample.excluded else []
    return [*sample.exclusions[len(result.exclusions) :], *missing]


def _branches(result: Flow) -> Iterator[tuple[str, list[str], list[Exclusion]]]:
    """Models with the same counts share a box."""
    shared: dict[tuple[int, tuple[str, ...], tuple[Exclusion, ...]], list[str]] = {}
    for name, model in result.models:
        sample = model.sample
        details = [f"from {groups_counted(model)}"] if sample.clusters else []
        if own := sample.imputation:
            words = "with imputed values" if own.known else "with imputed values that differ"
            details.append(_counted(words, own.incomplete))
        shared.setdefault((sample.n, tuple(details), tuple(_lost(result, sample))), []).append(name)
    for (count, items, lost), names in shared.items():
        numbers = [name.removeprefix("Model ") for name in names]
        numbered = names[1:] and all(map(str.isdigit, numbers))
        where = f"Models {series(numbers)}" if numbered else series(names)
        yield f"Analyzed{where and f' in {where}'} ({N} = {whole(count)})", list(items), list(lost)


def flow_figure(result: Flow, style: Style = APA) -> ApaFigure:
    diagram, branches = _Diagram(), list(_branches(result))
    stages = [f"Initial sample ({N} = {whole(result.total)})"]
    diagram.stage(stages[0])
    if result.exclusions:
        diagram.beside(_excluded(result.exclusions))
    if result.exclusions and (len(branches) != 1 or branches[0][2]):
        left = result.total - sum(own.count for own in result.exclusions)
        stages.append(f"Retained ({N} = {whole(left)})")
        diagram.stage(stages[1])
    if len(branches) == 1:
        heading, items, lost = branches[0]
        if lost:
            diagram.beside(_excluded(lost))
        diagram.stage(heading, items)
    elif branches:
        boxes = [
            (heading, [*items, *(_counted(f"Excluded: {own.reason}", own.count) for own in lost)])
            for heading, items, lost in branches
        ]
        levels = [diagram.beside(*boxes[k : k + 2]) for k in range(0, len(boxes), 2)]
        diagram.canvas.line((_CENTRE, diagram.start), (_CENTRE, levels[-1]))
    facts = [model.sample for _, model in result.models]
    note = sentences(
        f"Counts are of observations{', unweighted' if result.surveyed else ''}.",
        "One that met several criteria is counted under the first."
        if len(result.exclusions) > 1 or any(len(own.exclusions) > 1 for own in facts)
        else "",
    )
    steps = "; ".join([*stages, *(heading for heading, _, _ in branches)])
    title = style.title("flow of the sample from selection to analysis")
    alt = f"A flow diagram. {plain(steps)}."
    return build_figure(diagram.canvas.plot(), title=title, note=note, alt=alt)

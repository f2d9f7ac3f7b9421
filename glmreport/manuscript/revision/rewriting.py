"""The source's new lines, from the steps that were decided for its passages."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from glmreport.manuscript.revision.markdown import SHORTCODE, Unit, write
from glmreport.manuscript.revision.placing import UNWRITABLE, Addition, Replacement, Step
from glmreport.manuscript.revision.source import Passage, Splice
from glmreport.manuscript.revision.tracing import Trace, Unplaced
from glmreport.manuscript.revision.word import Comment

_LONGEST_QUOTATION = 80


def splices(steps: Sequence[Step], passages: list[Passage]) -> Iterator[Splice]:
    """One for each passage that changes, or for each run of passages that are joined."""
    replacements = list(dict.fromkeys(step for step in steps if isinstance(step, Replacement)))
    additions = [step for step in steps if isinstance(step, Addition)]
    joining = {step.span.passage for step in replacements if step.joins}
    touched = {step.span.passage for step in replacements} | {step.passage for step in additions}
    for start in sorted(i for i in touched if i - 1 not in joining):
        end = next(i for i in range(start, len(passages)) if i not in joining)
        first, run = passages[start], range(start, end + 1)
        if any("\ufffd" in passages[i].source for i in run):
            raise Unplaced(f"Save {first.file.name} as UTF-8, and merge again.")
        units = [unit for i in run for unit in _replaced(passages[i], i, replacements)]
        own = [first.source] if units == first.units else _paragraphs(units, first)
        added = [step for step in additions if step.passage in run]
        blocks = [
            *((step.kind, step.text) for step in added if not step.is_after),
            *((first.kind, lines) for lines in own),
            *((step.kind, step.text) for step in added if step.is_after),
        ]
        text, kind = "", ""
        for next_kind, lines in blocks:
            separator = first.separator if kind == next_kind == first.kind else "\n\n"
            text, kind = text + separator * bool(text) + lines, next_kind
        if added and not first.option:  # new text must not run into a neighbor on the next line
            above, below = first.has_room[0], passages[end].has_room[1]
            text = "\n" * (not above and blocks[0][0] != first.kind) + text
            text += "\n" * (not below and kind != first.kind)
        yield Splice(
            first.file, first.lines[0].number, passages[end].lines[-1].number, text or None
        )


def _replaced(passage: Passage, index: int, replacements: list[Replacement]) -> list[Unit]:
    units: list[Unit] = []
    done = 0
    own = (step for step in replacements if step.span.passage == index)
    for step in sorted(own, key=lambda step: (step.span.start, step.span.end)):
        if step.span.start < done:
            raise Unplaced("The same words were edited in two places, and differently.")
        units += [*passage.units[done : step.span.start], *step.units]
        done = step.span.end
    return units + passage.units[done:]


def _paragraphs(units: list[Unit], passage: Passage) -> list[str]:
    groups = groupby(units, lambda unit: unit.character == "\n")
    texts = [write(list(group), passage.text) for is_break, group in groups if not is_break]
    if None in texts or write(passage.units, passage.text) != passage.text:
        raise Unplaced(UNWRITABLE)
    return [passage.holding(text) for text in texts if text]


def comment_step(comment: Comment, paragraph: int, where: str, trace: Trace) -> Addition:
    """An HTML comment below the nearest typed passage, where it divides no list or heading.

    `where` names the table or the like that it was made in.
    """
    passages = trace.passages
    earlier = (trace.passages_of(i) for i in range(paragraph, -1, -1))
    body = [i for i, passage in enumerate(passages) if not passage.option]
    if not body:
        raise Unplaced("The source has no typed paragraph to put it beside.")
    index = next((own[-1] for own in earlier if own), -1)
    if index < body[0]:
        return Addition(body[0], False, _html_comment(comment, where), "comment")
    while index < body[-1] and passages[index].adjoins(following := passages[index + 1]):
        is_within = following.kind in ("list", "quote") or following.prefix.startswith(" ")
        if not (passages[index].runs_in or (is_within and passages[index].prefix)):
            break
        index += 1
    return Addition(index, True, _html_comment(comment, where), "comment")


def _html_comment(comment: Comment, where: str) -> str:
    about = " ".join(comment.about.split())
    about = about if len(about) <= _LONGEST_QUOTATION else f"{about[:_LONGEST_QUOTATION]}…"
    subject = (f", on “{about}”" if about else "") + (f" in {where}" if where else "")
    text = f"{comment.author or 'An unnamed editor'}{subject}: {comment.text}"
    # Quarto runs inline code and shortcodes even here, and two hyphens could end the comment.
    text = re.sub(r"([-{])(?=\1)|<(?=!)", r"\g<0> ", " ".join(text.split()).replace("`", "'"))
    return f"<!-- {SHORTCODE.sub('…', text)} -->"

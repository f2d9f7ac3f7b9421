"""A stretch of a manuscript: headings, prose, tables and figures, shown by one cell."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from glmreport.environment import in_quarto
from glmreport.typeset.cell import cell_options
from glmreport.typeset.floats import Floatable, float_markdown, outside_cell, preview_html
from glmreport.typeset.text import Text, one_line, plain, to_html, to_markdown


@dataclass(frozen=True)
class Heading:
    level: int
    marked: str


@dataclass(frozen=True)
class Float:
    """A table or figure with the label (`tbl-…` or `fig-…`) by which the prose refers to it."""

    item: Floatable
    label: str


Block = Text | Heading | Float


@dataclass(frozen=True, repr=False)
class Section:
    """Blocks that display together in Quarto and Jupyter. `str()` gives the plain prose.

    Examples
    --------
    >>> print(Section([Heading(2, "Results"), Text("It rose.")]))
    Results
    <BLANKLINE>
    It rose.
    """

    blocks: Sequence[Block]

    def __str__(self) -> str:
        prose = (block for block in self.blocks if not isinstance(block, Float))
        return "\n\n".join(plain(block.marked) for block in prose)

    __repr__ = __str__

    def to_markdown(self) -> str:
        """The section as Quarto Markdown, for every format."""
        return "\n" + "\n\n".join(map(_markdown, self.blocks)) + "\n"

    # Each returns None where the other is wanted: Quarto would prefer HTML when it writes HTML,
    # and a notebook would draw every figure twice.
    def _repr_markdown_(self) -> str | None:
        return outside_cell(self.to_markdown(), cell_options()) if in_quarto() else None

    def _repr_html_(self) -> str | None:
        if in_quarto():
            return None
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html, self.blocks))}</div>'
        )


def _markdown(block: Block) -> str:
    if isinstance(block, Float):
        return float_markdown(block.item, block.label)
    if isinstance(block, Heading):
        return f"{'#' * block.level} {to_markdown(one_line(block.marked))}"
    return to_markdown(block.marked)


def _html(block: Block) -> str:
    if isinstance(block, Float):
        return preview_html(block.item)
    if isinstance(block, Heading):
        return f"<h{block.level}>{to_html(block.marked)}</h{block.level}>"
    return "".join(f"<p>{part}</p>" for part in re.split(r"\n\s*\n", to_html(block.marked)))

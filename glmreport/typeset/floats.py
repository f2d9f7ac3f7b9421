"""Tables and figures as Quarto floats, in one piece of Markdown that serves every format."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from glmreport.typeset.cell import cell_options
from glmreport.typeset.text import one_line, runs, to_html, to_markdown
from glmreport.typeset.writers import typst

_CLOSE = ":::"
# Quarto removes a div of this class and keeps what it holds.
_REOPEN = "::: {.quarto-scaffold}"
_UNLABELLED = itertools.count(1)


@dataclass(frozen=True)
class Placement:
    """What the extension needs to find a table its page.

    `pieces` are the heights in points of the runs of rows between which a page may end, and `head`
    is that of the headings, which each new page repeats.
    """

    pieces: tuple[float, ...]
    head: float
    splits: bool
    landscape: bool

    def attributes(self) -> str:
        classes = "".join(
            f" .apa-{name}" for name in ("splits", "landscape") if getattr(self, name)
        )
        pieces = " ".join(f"{piece:.1f}" for piece in self.pieces)
        return f'{classes} apa-pieces="{pieces}" apa-head="{self.head:.1f}"'


@dataclass(frozen=True)
class Content:
    """A float without its label: a marked title, and its body as Markdown and as HTML."""

    kind: Literal["tbl", "fig"]
    title: str
    markdown: str
    html: str
    long: bool = False
    placement: Placement | None = None
    #: The journal style that it was made in, which the extension checks against the document's.
    style: str = "apa"


class Floatable(Protocol):
    def _apa_content(self) -> Content: ...


def raw_blocks(**formats: str) -> str:
    """Blocks that Pandoc passes to one format each, and drops from the others."""
    return "\n\n".join(f"```{{={name}}}\n{code}\n```" for name, code in formats.items() if code)


def float_markdown(item: Floatable, label: str) -> str:
    """A table or figure as a whole float, which `@label` refers to.

    Parameters
    ----------
    item
        An `ApaTable` or an `ApaFigure`.
    label
        Quarto's identifier, which starts with `tbl-` or `fig-`.

    Examples
    --------
    >>> from glmreport.typeset.table import Column, build_table
    >>> table = build_table("Group", ["A"], [Column("n", "n", [3.0])], title="Sizes")
    >>> float_markdown(table, "tbl-sizes").split()[-2:]
    ['Sizes', ':::']
    """
    content = item._apa_content()
    return _blocks(*_opening(content, label), _title(content), _CLOSE)


def preview_html(item: Floatable) -> str:
    """A table or figure under its title, for a notebook.

    Examples
    --------
    >>> from glmreport.typeset.table import Column, build_table
    >>> table = build_table("Group", ["A"], [Column("n", "n", [3.0])], title="Sizes")
    >>> "Sizes" in preview_html(table)
    True
    """
    content = item._apa_content()
    title = to_html(content.title)
    # The classes keep MathJax from reading text between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:6.5in;margin:1em 0;'
        "font:12pt 'Times New Roman',Times,serif\">"
        f'<p style="margin:0 0 0.5em;font-style:italic">{title}</p>{content.html}</div>'
    )


def cell_markdown(item: Floatable, options: Mapping[str, Any] | None = None) -> str:
    """A table or figure as the output of a Quarto cell with these options (the running cell's).

    Quarto wraps an output in a div for the cell and, unless it is `asis`, another for the output.
    It labels one of them and takes a caption from that div's last paragraph. Where that would lose
    the label or the title, this Markdown closes Quarto's divs early and opens others for Quarto's
    fences to close.
    """
    options = cell_options() if options is None else options
    content = item._apa_content()
    label = str(options.get("label", ""))
    labelled = label.startswith(f"{content.kind}-")
    if not labelled:
        label = f"{content.kind}-glmreport-{next(_UNLABELLED)}"
    caption = options.get(f"{content.kind}-cap")
    asis = options.get("output") == "asis"
    title = "" if caption else _title(content)

    if content.kind == "fig":
        # Quarto writes a figure's caption straight after the output, and labels the output's div.
        if labelled and not asis:
            return _blocks(_body(content), title)
        if caption:
            return _blocks(_CLOSE, *_opening(content, label))
    elif labelled:
        # What stands outside the cell's output divs goes before the float.
        inside = [_body(content), _CLOSE, _before(content, label), title]
        if asis:
            return _blocks("::: {.cell-output-display}", *inside)
        return _blocks(*inside, _CLOSE, _REOPEN, _REOPEN)
    elif caption:
        whole = _blocks(*_opening(content, label), one_line(str(caption)), _CLOSE)
        return _blocks(_CLOSE, whole, _REOPEN) if asis else outside_cell(whole, options)
    return outside_cell(_blocks(*_opening(content, label), title, _CLOSE), options)


def outside_cell(markdown: str, options: Mapping[str, Any]) -> str:
    """Markdown that stands in the document as if the author had typed it, `asis` or not.

    Filters that move floats or style headings look only at the document's top level.
    """
    if not options or options.get("output") == "asis":
        return markdown
    return _blocks(_CLOSE, _CLOSE, markdown, _REOPEN, _REOPEN)


def _blocks(*blocks: str) -> str:
    return "\n" + "\n\n".join(block for block in blocks if block) + "\n"


def _title(content: Content) -> str:
    return to_markdown(one_line(content.title))


def _before(content: Content, label: str) -> str:
    return raw_blocks(typst=typst.page_breaks(label)) if content.long else ""


def _body(content: Content) -> str:
    # Quarto would otherwise convert the HTML table and print it beside each format's own.
    placement = content.placement.attributes() if content.placement else ""
    style = "" if content.style == "apa" else f' apa-style="{content.style}"'
    if (last := runs(content.title)[-1:]) and last[0].superscript and last[0].text.endswith("a"):
        style += ' apa-mark="a"'  # for a caption that replaces the title
    fence = f'::: {{.apa-float{placement}{style} html-table-processing="none"}}'
    return f"{fence}\n\n{content.markdown}\n\n{_CLOSE}"


def _opening(content: Content, label: str) -> list[str]:
    fence = f'::: {{#{label} {content.kind}-cap-location="top"}}'
    return [_before(content, label), fence, _body(content)]

"""Which journal's style is in use, and showing a result in it."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import Any, ParamSpec, TypeVar

from glmreport.api.style_fields import style_from
from glmreport.styles.style import APA, Style
from glmreport.typeset.text import Text

P = ParamSpec("P")
T = TypeVar("T")

_find: Callable[[], Style] = lambda: APA  # noqa: E731


def current_style() -> Style:
    return _find()


def follow(find: Callable[[], Style]) -> None:
    """Take the style from `find`, so that a document's faulty one fails where it is first used."""
    global _find
    _find = find


def use_style(style: str | Mapping[str, Any] = "apa", **fields: Any) -> AbstractContextManager[Any]:
    """Choose the journal style of all later numbers, sentences, tables and figures.

    In a `with` statement, the choice ends with the block. A manuscript has ``journal-style`` in its
    YAML instead, which also sets its pages and references.

    Parameters
    ----------
    style
        ``"apa"``, ``"ama"`` or ``"economics"``; or a mapping of fields, with one of those as its
        ``"base"``.
    **fields
        Changes to that style. docs/styles.md lists them.

    Examples
    --------
    >>> import glmreport as gr
    >>> with use_style("ama"):
    ...     gr.format_number(0.2345, "p")
    P = .23
    >>> with use_style("ama", p_decimals=3):
    ...     gr.format_number(0.2346, "p")
    P = .235
    """
    given = style if isinstance(style, Mapping) else {"base": style}
    chosen, undo = style_from({**given, **fields}), _Choice()
    undo.callback(follow, _find)
    follow(lambda: chosen)
    return undo


class _Choice(ExitStack):
    def _ipython_display_(self) -> None:
        """A notebook's cell that ends in `use_style` shows nothing."""


def show(display: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
    """Call a function of `displays` or `narrative` with the current style, and under it."""
    keywords["style"] = style = current_style()
    with style.in_force():
        shown: Any = display(*arguments, **keywords)
    return written(shown.marked) if isinstance(shown, Text) else shown  # type: ignore[return-value]


def written(marked: str) -> Text:
    """Prose with the current style's symbols."""
    return Text(current_style().written(marked))

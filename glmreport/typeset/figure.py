"""Figures that are `plotnine.ggplot` objects and display in APA style."""

import base64
import copy
import html as markup
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any, Self

from matplotlib.figure import Figure
from matplotlib.ticker import Formatter, FuncFormatter
from plotnine import element_blank, element_line, element_text, ggplot, theme, theme_classic

from glmreport.environment import in_quarto
from glmreport.errors import GlmReportWarning
from glmreport.typeset.cell import cell_options
from glmreport.typeset.floats import Content, cell_markdown, preview_html, raw_blocks
from glmreport.typeset.fonts import FAMILY, add_fallbacks, lacking
from glmreport.typeset.measure import TEXT_WIDTH
from glmreport.typeset.notation import Notation, notation
from glmreport.typeset.notes import general_note
from glmreport.typeset.tables.layout import PAGE_HEIGHT, text_height
from glmreport.typeset.text import one_line, plain, runs, to_markdown
from glmreport.typeset.writers import html, latex, openxml, typst

_DPI = 300
# In inches: what leaves room on the page for a title and a short note.
_TALLEST = 7.0
_SMALLEST_SCALE = 0.8  # which leaves 9-point type above 7
# This also keeps Pandoc from reading a lone image's alt text as a second caption.
_FLUSH_LEFT = r"`\hspace*{\fill}`{=latex}"


class ApaFigure(ggplot):
    """A `ggplot` that displays with an APA title above it and a note below.

    Adding to it returns another `ApaFigure`. `labs(title=...)` and `labs(caption=...)` replace the
    title and the note, which are set as text and never drawn in the image.
    """

    apa_title = ""
    apa_note = ""
    apa_alt = ""
    _notation = Notation()

    def __add__(self, other: Any) -> Self:
        return copy.deepcopy(self).__iadd__(other)

    def __iadd__(self, other: Any) -> Self:
        super().__iadd__(other)
        if self.labels.title is not None:
            self.apa_title, self.labels.title = self.labels.title, None
        if self.labels.caption is not None:
            self.apa_note, self.labels.caption = self.labels.caption, None
        return self

    def draw(self, *, show: bool = False) -> Figure:
        """Draw the plot, with true minus signs on its axes and a font for every character."""
        with _without_glyph_warnings():
            figure = super().draw(show=show)
        for axis in (axis for panel in self.axs for axis in (panel.xaxis, panel.yaxis)):
            axis.set_major_formatter(_with_minus(axis.get_major_formatter()))
            # This rewrites the labels, whose widths plotnine is about to measure.
            axis.get_majorticklabels()
        add_fallbacks(figure)
        return figure

    def _apa_content(self) -> Content:
        image = BytesIO()
        with _without_glyph_warnings():
            self.save(image, format="png", dpi=_DPI, verbose=False)
        source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
        width, height = self.theme.getp("figure_size")
        inches = min(width, TEXT_WIDTH / 72, width * _TALLEST / height)
        if height > width and inches / width < _SMALLEST_SCALE:
            warnings.warn(
                f"The figure {plain(self.apa_title)!r} fits the page only at {inches / width:.0%} "
                "of its size. Show fewer groups with at=, or give shorter labels.",
                GlmReportWarning,
                stacklevel=2,
            )
        alt = one_line("".join(run.text for run in runs(self.apa_alt or self.apa_title)))
        with self._notation.in_force():
            notes = [general_note(one_line(self.apa_note))] if plain(self.apa_note).strip() else []
        # Word takes the image's own alt text and the other formats take fig-alt.
        quoted = markup.escape(alt).replace("\\", "&#92;").replace("{", "&#123;")
        attributes = f'width="{inches:.2f}in" fig-alt="{quoted}"'
        picture = f"![{to_markdown(alt)}]({source}){{{attributes}}}{_FLUSH_LEFT}"
        below = raw_blocks(
            openxml=openxml.notes(notes),
            typst=typst.notes(notes),
            latex=latex.notes(notes),
            html=html.notes(notes),
        )
        web = f'<img src="{source}" alt="{quoted}" style="width:{inches:.2f}in;max-width:100%">'
        long = 72 * inches * height / width + text_height(self.apa_title, notes) > PAGE_HEIGHT
        markdown, web = f"{picture}\n\n{below}", web + html.notes(notes)
        return Content("fig", self.apa_title, markdown, web, long, style=self._notation.name)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        if not in_quarto():
            return {"text/html": preview_html(self)}, {}
        options = cell_options()
        figure = copy.copy(self)
        figure.apa_alt = str(options.get("fig-alt", self.apa_alt))
        return {"text/markdown": cell_markdown(figure, options)}, {}

    def __repr__(self) -> str:
        return f"<ApaFigure: {plain(self.apa_title)}>"


@contextmanager
def _without_glyph_warnings() -> Iterator[None]:
    """Matplotlib warns of each character, where `add_fallbacks` finds a font or warns once."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _with_minus(labels: Formatter) -> Formatter:
    return FuncFormatter(lambda value, place: re.sub(r"^-(?=\.?\d)", "−", labels(value, place)))


def build_figure(plot: ggplot, *, title: str, note: str, alt: str) -> ApaFigure:
    """Give a plot its APA title, its note (without "Note.") and its alt text, as marked strings.

    Examples
    --------
    >>> from plotnine import labs
    >>> build_figure(ggplot(), title="Old", note="", alt="") + labs(title="New")
    <ApaFigure: New>
    """
    figure = ApaFigure.__new__(ApaFigure)
    vars(figure).update(vars(copy.deepcopy(plot)))
    figure._notation = own = notation()
    figure.apa_title, figure.apa_note, figure.apa_alt = map(own.written, (title, note, alt))
    return figure.__iadd__(None)


def theme_apa(width: float = 6.0, height: float = 4.0) -> theme:
    """A plain theme with 9- to 11-point sans serif type and the legend under the panels.

    Parameters
    ----------
    width, height
        The printed size in inches.

    Examples
    --------
    >>> theme_apa(5, 3).getp("figure_size")
    (5, 3)
    """
    return theme_classic(base_size=10, base_family=FAMILY) + theme(
        figure_size=(width, height),
        text=element_text(color="black"),
        axis_text=element_text(size=9, color="black"),
        axis_title=element_text(size=10),
        axis_line=element_line(color="black", size=0.7),
        axis_ticks_major=element_line(color="black", size=0.7),
        axis_ticks_minor=element_blank(),
        legend_position="bottom",
        legend_title=element_text(size=10),
        legend_text=element_text(size=9),
        legend_key=element_blank(),
        strip_background=element_blank(),
        strip_text=element_text(size=10),
        panel_spacing=0.025,
    )


def literal(marked: str) -> str:
    r"""A label that Matplotlib draws as typed, with its italic symbols in italics.

    Examples
    --------
    >>> from glmreport.typeset.text import italic
    >>> print(literal("$5 to $9, +1 " + italic("SD")))
    \$5 to \$9, +1 $\mathit{SD}$
    """
    pieces = runs(marked)
    # Italics need Matplotlib's maths parser, in which a backslash of the user's is not literal
    # and no other font can supply a character.
    maths = not any("\\" in run.text or lacking(run.text) for run in pieces)
    return "".join(
        rf"$\mathit{{{run.text}}}$"
        if maths and run.italic and run.text.isascii() and run.text.isalpha()
        else run.text.replace("$", r"\$")
        for run in pieces
    )

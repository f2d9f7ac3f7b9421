"""A manuscript's code, as its supplement prints it."""

import os
import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from glmreport.manuscript.cells import Cell, Prose, read_body
from glmreport.manuscript.masking.identity import Identity, masked_identity, squeezed

# `tokenize` would refuse IPython's magics, and a cell that is meant to fail.
_COMMENT_OR_STRING = re.compile(
    r"""(?P<comment>^[ \t]*\#.*\n?|[ \t]*\#.*)
      | (?P<quote>\"{3}|'{3})(?s:\\.|.)*?(?P=quote) | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
      | ^[ \t]*[%!](?P<magic>[a-z].*)""",
    re.VERBOSE | re.MULTILINE,
)
_HOME = re.compile(r"(?i)((?<![\w.])[/\\]+(?:home|users)[/\\]+)[^/\\\"'\n]+")
_PATH = re.compile(r"""^["']+(?:[/~]|\.+[/\\]|\w+:[/\\])|[/\\]["']+$|\w\.[A-Za-z]\w{0,6}["']+$""")


@dataclass(frozen=True, repr=False)
class Listing:
    """Python code that Quarto and Jupyter show as a code block."""

    code: str

    def __str__(self) -> str:
        return self.code

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", self.code)))
        return f"{fence}{{.python shortcodes=false}}\n{self.code}\n{fence}\n"


def code_listing(document: str | Path) -> Listing:
    r"""The code of a Quarto document's Python cells and inline expressions, for a supplement.

    Parameters
    ----------
    document
        The .qmd file. Cells with `eval: false` are left out. If it has `masked: true`, so are
        comments that name an author, and names elsewhere in the code are replaced.

    Examples
    --------
    >>> document = getfixture("tmp_path") / "manuscript.qmd"
    >>> _ = document.write_text("```{python}\n#| label: setup\nn = 6\n```\nGot `{python} n * 7`.")
    >>> code_listing(document)
    n = 6
    <BLANKLINE>
    # In the text:
    n * 7
    """
    document = Path(document)
    code = "\n\n".join(filter(None, map(_code, read_body(document))))
    # The document that prints the listing may be masked where this one is not.
    running = Path(os.environ.get("QUARTO_DOCUMENT_FILE", document)).stem
    printing = Path(os.environ.get("QUARTO_DOCUMENT_PATH", document.parent), f"{running}.qmd")
    identity = masked_identity(filter(Path.is_file, [document, printing]))
    return Listing(masked_code(code, identity) if identity else code)


def _code(part: Cell | Prose) -> str:
    if isinstance(part, Cell):
        return part.code if part.runs else ""
    expressions = [code for _, code in without_comments(part).expressions]
    return "\n".join(["# In the text:", *expressions]) if expressions else ""


def without_comments(prose: Prose) -> Prose:
    """The same lines, less what is in HTML comments."""
    text = re.sub(r"(?s)<!--.*?-->", lambda found: "\n" * found[0].count("\n"), prose.text)
    lines = zip(prose.lines, text.split("\n"), strict=False)
    return Prose(tuple(replace(line, text=text) for line, text in lines))


def masked_code(code: str, identity: Identity) -> str:
    """The code without its authors. Each name has its own stand-in, so variables stay distinct."""
    stand_ins: dict[str, str] = {}

    def replaced(text: str, *, possible: bool) -> str:
        parts, done = [], 0
        for start, end in identity.spans(text, possible=possible):
            name = squeezed(text[start:end])
            parts += [text[done:start], stand_ins.setdefault(name, f"masked{len(stand_ins) + 1}")]
            done = end
        return "".join([*parts, text[done:]])

    def masked(token: re.Match[str]) -> str:
        if token["comment"]:
            return "" if identity.spans(token[0], possible=True) else token[0]
        # An account's name need not resemble its owner's, so every one goes.
        text = _HOME.sub(r"\1masked", token[0])
        is_free_text = token["magic"] or token["quote"] or _PATH.search(text)
        return replaced(text, possible=True) if is_free_text else text

    code = _COMMENT_OR_STRING.sub(masked, unicodedata.normalize("NFC", code))
    return replaced(code, possible=False)

"""Python code without the authors in its comments, paths and names."""

import re
import unicodedata

from glmreport.manuscript.masking.identity import Identity, squeezed

# `tokenize` would refuse IPython's magics, and a cell that is meant to fail.
_COMMENT_OR_STRING = re.compile(
    r"""(?P<comment>^[ \t]*\#.*\n?|[ \t]*\#.*)
      | (?P<quote>\"{3}|'{3})(?s:\\.|.)*?(?P=quote) | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
      | ^[ \t]*[%!](?P<magic>[a-z].*)""",
    re.VERBOSE | re.MULTILINE,
)
_HOME = re.compile(r"(?i)((?<![\w.])[/\\]+(?:home|users)[/\\]+)[^/\\\"'\n]+")
_PATH = re.compile(r"""^["']+(?:[/~]|\.+[/\\]|\w+:[/\\])|[/\\]["']+$|\w\.[A-Za-z]\w{0,6}["']+$""")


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

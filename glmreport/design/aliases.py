"""Keep columns' names away from formulaic, which misreads some.

It fails on a keyword, a dot or a µ inside a call, and lets a column named C hide the function.
"""

import re
from collections.abc import Iterable
from keyword import iskeyword
from typing import Any

from formulaic.transforms import TRANSFORMS

# A string, a name between backticks, or a name that is neither called nor a keyword argument's.
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`([^`]*)`|(?<![\w.])([^\W\d][\w.]*+)(?!\(| *=(?!=))""")
_ALIAS = re.compile(r"_name(\d+)_")
_WHOLE_FACTOR = re.compile(r"(?:^|(?<=:))_name(\d+)_(?=$|[:\[])")


class Aliases:
    def __init__(self, text: str, columns: Iterable[Any]) -> None:
        self._columns = set(columns)
        self._hidden: list[str] = []
        self.text = _TOKEN.sub(self._hide, text)
        self.renamed = {name: f"_name{place}_" for place, name in enumerate(self._hidden)}

    def _hide(self, found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if name not in self._columns:
            return found[0]
        if _is_plain(name) and name.isascii() and name not in TRANSFORMS:
            return name
        if name not in self._hidden:
            self._hidden.append(name)
        return f"_name{self._hidden.index(name)}_"

    def restored(self, code: str) -> str:
        """A factor's code or a column's name as formulaic would have written it."""
        code = _WHOLE_FACTOR.sub(lambda found: self._hidden[int(found[1])], code)
        return _ALIAS.sub(lambda found: _quoted(self._hidden[int(found[1])]), code)


def _is_plain(name: str) -> bool:
    return name.isidentifier() and not iskeyword(name)


def _quoted(name: str) -> str:
    return name if _is_plain(name) else f"`{name}`"

"""Labels for the floats that `supplement` makes, which stay the same as models are added."""

import re
import unicodedata
from collections.abc import Sequence

from glmreport.api import shown
from glmreport.api.sections import new_label
from glmreport.estimands.view import View
from glmreport.manuscript.revision.history import fingerprint
from glmreport.model import Model


def model_label(model: Model) -> str:
    """Such as "s-pilot": after the variable that holds the model, or else after its outcome."""
    paper = next(reversed(shown.finished.values()), None)
    if not (paper and paper.covered and model in paper.covered[-1]):
        return new_label(None)
    earlier = [each for call in paper.covered[:-1] for each in call]
    models = list(dict.fromkeys([*paper.models, *earlier, *paper.covered[-1]]))
    held: dict[Model, str] = {}
    for variables in (paper.variables, *(each.variables for each in shown.running)):
        for name, value in variables.items():
            if isinstance(value, Model) and _slug(name) not in held.values():
                held.setdefault(value, _slug(name))
    names = [held.get(each) or _slug(each.outcome) for each in models]
    # Counting models of one outcome would let a new one take an old one's label.
    names = [
        name if each in held or names.count(name) == 1 else f"{name}-{_code(each)}"
        for each, name in zip(models, names, strict=True)
    ]
    return "s-" + _numbered(names)[models.index(model)] + "-again" * earlier.count(model)


def view_labels(views: Sequence[View]) -> list[str]:
    return _numbered(["-by-".join(map(_slug, (view.focal, *view.by))) for view in views])


def software_label() -> str:
    paper = next(reversed(shown.finished.values()), None)
    calls = len(paper.covered) if paper else 0
    return _numbered(["s-software"] * calls)[-1] if calls else new_label(None)


def _slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "_".join(re.findall(r"[A-Za-z0-9]+", letters)) or fingerprint(name)[:4]


def _code(model: Model) -> str:
    return fingerprint(f"{model.formula} {model.family.name} {model.n}")[:4]


def _numbered(names: list[str]) -> list[str]:
    counts = (names[: place + 1].count(name) for place, name in enumerate(names))
    return [name if k == 1 else f"{name}-{k}" for name, k in zip(names, counts, strict=True)]

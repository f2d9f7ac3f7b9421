"""What a first draft holds, and its text. `glmreport new` and the app both write theirs so."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from glmreport.manuscript.script import Call, Name, Step, gr
from glmreport.typeset.english import title_case
from glmreport.typeset.numbers import counted, percent
from glmreport.typeset.text import one_line, to_markdown

DATA = Name("data")
_SHARED_WITH_FIT = ("link", "exposure", "offset", "trials", "event", "cluster", "missing", "seed")
_REMARKS = {
    "labels": "what the text, tables and figures call each variable",
    "levels": 'and their values; plural nouns, such as "women", read best',
}
_BARE = re.compile(r"[-\d.]+|yes|no|true|false|[fmny]", re.IGNORECASE)


@dataclass(frozen=True)
class Cell:
    """A call whose result is printed. `lead` is the Markdown before it."""

    call: Call
    label: str = ""
    lead: str = ""

    def __str__(self) -> str:
        label = f"#| label: {self.label}\n" if self.label else ""
        lead = f"{self.lead}\n\n" if self.lead else ""
        return f"{lead}```{{python}}\n{label}#| output: asis\n{self.call}\n```"


@dataclass(frozen=True)
class Outline:
    title: str
    steps: Sequence[Step]
    method: Sequence[Cell]
    results: Sequence[Cell]
    style: str = "apa"
    #: Whether the introduction shows how to cite, which is of no use to one who writes in Word.
    cites: bool = True

    def text(self, starter: str) -> str:
        """The starter manuscript, with these in place of its own."""
        head = textwrap.shorten(self.title, 50, placeholder="")
        code = "\n".join(map(str, self.steps))
        pandas = "import pandas as pd\n" if any(map(_needs_pandas, self.steps)) else ""
        body = [*self.method, "# Results", *self.results]
        parts = {
            r"^title: .*\n": _field("title", self.title),
            r"^running-head: .*?(?=  #)": _field("running-head", head).rstrip("\n"),
            r"^journal-style: apa *": f"journal-style: {self.style}  ".ljust(22),
            r"^from statsmodels(?s:.*?)^\)$": f"{pandas}\n{code}",
            r"(?<=^## Data Analysis\n\n)(?s:.*?)(?=\n\n# Discussion$)": "\n\n".join(map(str, body)),
        }
        if not self.cites:
            parts[r" Cite the works in .*"] = ""
        # One pass, so that the user's text is never searched for the parts still to be replaced.
        pattern = re.compile("|".join(f"({part})" for part in parts), re.MULTILINE)
        replacements = list(parts.values())
        return pattern.sub(lambda found: replacements[(found.lastindex or 0) - 1], starter)


def _needs_pandas(step: Step) -> bool:
    mappings = (own for own in step.call.arguments if isinstance(own, dict))
    return any(isinstance(value, Call) for own in mappings for value in own.values())


def _field(key: str, text: str) -> str:
    """A line of YAML. Quarto reads its value as Markdown, so that is escaped too."""
    value = to_markdown(" ".join(text.split()))
    # Here Quarto finds a shortcode even behind backslashes, unless spans divide its ends.
    value = value.replace(r"\{\<", r"\{[\<]{}").replace(r"\>\}", r"[\>]{}\}")
    return yaml.safe_dump({key: value}, allow_unicode=True, width=float("inf"))


def title_of(focal: str, outcome: str) -> str:
    return title_case(f"{focal} and {outcome}")


def in_a_sentence(label: str, binary_outcome: bool = False) -> str:
    """A file's label without its opening capital, unless it is a question or may hold a name."""
    if binary_outcome and " " in label:  # which the prose can quote as it is
        return label
    return label[0].lower() + label[1:] if re.fullmatch(r"[A-Z][a-z]{2}[^A-Z?]*", label) else label


def are_bare(words: Iterable[Any]) -> bool:
    """Whether levels that are called so are only codes, such as 0 and 1, or yes and no."""
    return all(_BARE.fullmatch(str(word)) for word in words)


def lost_rows(lost: int, kept: int) -> str:
    rows = f"{counted(lost, 'row')} ({percent(lost / (lost + kept))})"
    return f"The model leaves out {rows} with missing values, which can bias it."


def impute_call(formula: str, family: str, options: Mapping[str, Any], **own: Any) -> Call:
    """The imputation that suits a model with these keywords of `fit`."""
    shared = {key: value for key, value in options.items() if key in _SHARED_WITH_FIT}
    return gr("impute", DATA, formula, family, **own, **shared)


def fit_step(target: str, call: Call, bare: Mapping[str, Iterable[Any]]) -> Step:
    """A fit, with a line to fill in for each predictor whose values are `bare` codes."""
    if not bare:
        return Step(target, call, remarks=_REMARKS)
    call = gr(
        "fit", *call.arguments, **{**call.keywords, "levels": call.keywords.get("levels", {})}
    )
    prompts = {name: dict.fromkeys(values, "…") for name, values in bare.items()}
    remark = 'and their values: replace each … with a plural such as "women", and remove the #'
    return Step(target, call, remarks=_REMARKS | {"levels": remark}, prompts={"levels": prompts})


def method_cells(models: Sequence[Name], excluded: bool, names: Sequence[str] = ()) -> list[Cell]:
    named = {"names": list(names)} if len(models) > 1 else {}
    flow = gr("flow_diagram", DATA, *models, **named)
    cells = [Cell(flow, "fig-flow", "@fig-flow shows how the sample was selected.")]
    return [Cell(gr("describe_method", *models)), *(cells if excluded else ())]


def descriptives_cell(model: Name) -> Cell:
    label = "tbl-descriptives"
    return Cell(gr("descriptives_table", model), label, f"@{label} describes the sample.")


def results_cell(
    model: Name, focal: str, by: Sequence[str], heading: str = "", **options: Any
) -> Cell:
    groups = {"by": by[0] if len(by) == 1 else list(by)} if by else {}
    lead = f"## {to_markdown(one_line(heading))}" if heading else ""
    return Cell(gr("results_section", model, focal, **groups, **options), lead=lead)

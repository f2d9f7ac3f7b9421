"""Write reference.md from the signatures and docstrings of glmreport's public names."""

import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import glmreport as gr

INTRODUCTION = """<!-- Written by `make reference` from the docstrings. Edit those, not this. -->

# Function reference

`help(gr.fit)` and its like give the same text, with an example."""

#: Each heading, with a line to introduce it and its public names.
SECTIONS = {
    "Models": (
        "See also [data files](data.md), [families](models.md) and [intervals](intervals.md).",
        "read_data fit wrap Model",
    ),
    "Samples": (
        "Each sample can stand in for a frame. See also [samples](samples.md).",
        "exclude survey imputed Sample flow_diagram",
    ),
    "Missing data": (
        "See also [missing data and imputation](imputation.md).",
        "impute missing_data missing_table imputation_plot",
    ),
    "The sample": (
        "These take data or a model. See also [describing the sample](descriptives.md).",
        "descriptives descriptives_table describe_sample",
    ),
    "Scales and correlations": (
        "These take data and need no model. See also [scales and correlations](scales.md).",
        "Scale score reliability reliability_table describe_scales correlations correlation_table "
        "describe_correlations",
    ),
    "Numbers": (
        "Each gives a pandas frame.",
        "coefficients predictions contrasts slopes diagnostics",
    ),
    "Tests and fit": (
        "Each is a frame, followed by its table. See also [tests and model fit](tests.md).",
        "term_tests term_tests_table compare compare_table vif vif_table",
    ),
    "Prose": (
        "`str()` gives plain text, and Quarto keeps the italics.",
        "results_section editable_section describe describe_method inline format_number use_style",
    ),
    "Tables": (
        "Each gives a `great_tables.GT`, which you can [change](customizing.md#tables).",
        "coef_table qoi_table contrast_table diagnostics_table apa_table",
    ),
    "Figures": (
        "Each gives a `plotnine.ggplot`, which you can [change](customizing.md#figures).",
        "qoi_plot contrast_plot link_plot fit_plot",
    ),
    "Multilevel models": (
        "See also [multilevel models](multilevel.md).",
        "random_effects_table group_effects group_effects_plot",
    ),
    "Follow-up tests": (
        "See also [interactions and follow-up tests](interactions.md).",
        "simple_slopes simple_slopes_table johnson_neyman johnson_neyman_plot trend trend_table "
        "equivalence equivalence_table",
    ),
    "Predictors side by side": (
        "See also [crude estimates, outcomes and subgroups](comparisons.md).",
        "crude_adjusted crude_adjusted_table describe_crude_adjusted outcomes outcomes_table "
        "describe_outcomes subgroups describe_subgroups forest_plot",
    ),
    "Mediation analysis": (
        "See also [mediation](mediation.md).",
        "mediation mediation_table mediation_plot describe_mediation mediation_section",
    ),
    "Supplements": (
        "See also [the supplement](manuscripts.md#the-supplement).",
        "supplement rerun code_listing",
    ),
    "Errors": ("", "GlmReportError GlmReportWarning"),
}

#: The names of arguments, and their meaning.
Entry = tuple[str, str]


def markdown(text: str) -> str:
    """One line of Markdown from wrapped text, which may break after a hyphen."""
    return " ".join(re.sub(r"-\n +", "-", text).replace("``", "`").split())


def parts(name: str) -> dict[str, str]:
    """A NumPy-style docstring by heading. The opening text has the heading ""."""
    pieces = ["", *re.split(r"\n\n(\w+)\n-+\n", inspect.getdoc(getattr(gr, name)) or "")]
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def entries(name: str, heading: str = "Parameters") -> list[Entry]:
    found = re.findall(r"(?m)^(\S.*)((?:\n .*)+)", parts(name).get(heading, ""))
    return [(names, markdown(meaning)) for names, meaning in found]


def table(heading: str, rows: Iterable[Entry]) -> str:
    lines = [
        "| `{}` | {} |".format(names.replace(", ", "`, `"), meaning.replace("|", r"\|"))
        for names, meaning in rows
    ]
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines]) if lines else ""


def call(name: str) -> str:
    """A function's signature without its types, or nothing for a class."""
    if not inspect.isfunction(function := getattr(gr, name)):
        return ""
    bare = [
        own.replace(annotation=own.empty) for own in inspect.signature(function).parameters.values()
    ]
    text = f"{name}{inspect.Signature(bare)}".replace("'", '"')
    return "\n".join(["```text", *textwrap.wrap(text, 88, subsequent_indent="    "), "```"])


def blocks(name: str, shared: list[Entry]) -> list[str]:
    return [
        f"### `{name}`",
        call(name),
        parts(name)[""].replace("``", "`"),
        table("Argument", (entry for entry in entries(name) if entry not in shared)),
        table("Attribute", entries(name, "Attributes")),
    ]


def page() -> str:
    counts = Counter(entry for name in gr.__all__ for entry in entries(name))
    shared = sorted(own for own, n in counts.items() if n > 1 and not own[1].startswith("As for"))
    contents = [
        f"| [{heading}](#{heading.lower()}) | "
        + ", ".join(f"[`{name}`](#{name.lower()})" for name in names.split())
        + " |"
        for heading, (_, names) in SECTIONS.items()
    ]
    text = [
        INTRODUCTION,
        "\n".join(["| Section | Names |", "|---|---|", *contents]),
        "## Shared arguments",
        "These mean the same wherever a signature has them, unless its entry says otherwise.",
        table("Argument", shared),
    ]
    for heading, (introduction, names) in SECTIONS.items():
        text += [f"## {heading}", introduction]
        text += [block for name in names.split() for block in blocks(name, shared)]
    return "\n\n".join(filter(None, text)) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(page(), encoding="utf-8", newline="\n")

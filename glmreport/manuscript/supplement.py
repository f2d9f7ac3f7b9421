"""The body of a reproducible supplement, and the estimates as CSV files."""

import hashlib
import os
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from plotnine import labs

from glmreport.api.missing import imputation_plot, missing_table
from glmreport.api.sections import refer
from glmreport.api.style import current_style, show
from glmreport.api.wrap import as_model
from glmreport.displays.figures.fit import fit_figure
from glmreport.displays.tables.building import styled_table
from glmreport.displays.tables.coefficients import coefficients_table
from glmreport.displays.tables.diagnostics import checks_table
from glmreport.displays.tables.sensitivity import sensitivity_table
from glmreport.environment import PRIVATE_FOLDER
from glmreport.estimands.calibration import calibration, frequencies
from glmreport.estimands.checks import checks_of
from glmreport.estimands.coefficients import coefficients_of, side_by_side
from glmreport.estimands.missing import MOST_PANELS
from glmreport.estimands.sensitivity import alternatives, complete_cases, under_other_methods
from glmreport.estimands.summary import summary_of
from glmreport.estimands.view import View
from glmreport.manuscript.coverage import models_to_cover, reported_views
from glmreport.manuscript.estimates import write_estimates
from glmreport.manuscript.labels import model_label, software_label, view_labels
from glmreport.model import Model, ModelLike
from glmreport.results.coefficients import Checks
from glmreport.styles.style import APA, Style
from glmreport.styles.wording.outcome import model_of
from glmreport.typeset.english import sentences, series
from glmreport.typeset.section import Block, Float, Heading, Section
from glmreport.typeset.table import ApaTable, Column, apa_table
from glmreport.typeset.tables.gridwell import read_grid
from glmreport.typeset.text import Text

_PACKAGES = (
    "glmreport",
    "NumPy",
    "SciPy",
    "pandas",
    "formulaic",
    "statsmodels",
    "great_tables",
    "plotnine",
)


def supplement(*models: ModelLike, folder: str | Path | None = "estimates") -> Section:
    """Full coefficients, checks, estimates under other methods, and what reproduces them.

    After `rerun`, it covers every model that the manuscript shows. Its estimates are those of each
    variable that a display reports, or else of the model's first predictor.

    Parameters
    ----------
    *models
        Each a `Model` or a statsmodels result. After `rerun`, only models that the manuscript
        does not show need naming.
    folder
        Where the estimates are written as CSV files; ``None`` writes none. `glmreport render`
        puts the default folder in _output.

    Examples
    --------
    >>> import glmreport as gr, pandas as pd
    >>> model = gr.fit("y ~ x", pd.DataFrame({"y": [1, 2, 4, 9], "x": [0, 1, 2, 3]}), "poisson")
    >>> str(supplement(model, folder=None)).splitlines()[0]
    'Poisson Regression of the Count of y'
    """
    numbered = models_to_cover([as_model(model) for model in models])
    titles = {n: current_style().title(model_of(summary_of(m))) for n, m in numbered.items()}
    by_number = len({model.outcome for model in numbered.values()}) < len(numbered)
    if folder == "estimates" and PRIVATE_FOLDER in os.environ:
        folder = Path(os.environ[PRIVATE_FOLDER], folder)
    blocks: list[Block] = []
    provenance: list[str] = []
    described: set[object] = set()
    sources = {repr(model.names.source) for model in numbered.values()}
    for number, model in numbered.items():
        views = reported_views(model)
        files = (
            [] if folder is None else write_estimates(Path(folder), f"model-{number}", model, views)
        )
        name = f"Model {number}" if by_number else f"the model of {model.label(model.outcome)}"
        heading = Heading(1, f"{name}: {titles[number]}" if by_number else titles[number])
        start = len(blocks)
        blocks += [heading, *_about(model, views, files, *_floats(blocks))]
        blocks += _complete_cases(model, _floats(blocks)[0])
        # Imputations made elsewhere can cover a whole survey, so each model shows only its own.
        if model.design.imputed and model.sample and (own := model.sample.imputations):
            key = own, model.n, frozenset(() if own.method else model.design.imputed)
            blocks += [] if key in described else _missing(model, *_floats(blocks))
            described.add(key)
        if by_number:
            blocks[start:] = [_titled_for(name, block) for block in blocks[start:]]
        provenance += _checksums(model, name, len(sources) > 1)
    software = Float(show(_software), f"tbl-{software_label()}")
    listed = Text(
        f"{refer(software.label, _floats(blocks)[0] + 1)} lists the software that made these "
        "results."
    )
    sums = map(Text, dict.fromkeys(provenance))
    return Section([*blocks, Heading(1, "Data and Software"), *sums, listed, software])


def _titled_for(name: str, block: Block) -> Block:
    """Models of one outcome would otherwise give their tables and figures the same titles."""
    if not isinstance(block, Float):
        return block
    item: Any = block.item
    if isinstance(item, ApaTable):
        return Float(apa_table(item, f"{name}: {read_grid(item).title}"), block.label)
    return Float(item + labs(title=f"{name}: {item.apa_title}"), block.label)


def _floats(blocks: list[Block]) -> tuple[int, int]:
    """The number of tables so far, and the number of the next figure."""
    kinds = [block.label[:3] for block in blocks if isinstance(block, Float)]
    return kinds.count("tbl"), kinds.count("fig") + 1


def _missing(model: Model, tables: int, figure: int) -> list[Block]:
    """What was missing in a model's sample, and what was imputed for it."""
    assert model.sample is not None and model.sample.imputations is not None
    own, name = model.sample.imputations, model_label(model)
    kept = (each for each, cells in own.values.items() if cells.index.isin(model.sample.rows).any())
    names = [each for each in kept if own.method or each in model.design.imputed]
    figures = [
        Float(
            imputation_plot(model, names[k : k + MOST_PANELS]),
            f"fig-{name}-imputed-{k // MOST_PANELS + 1}",
        )
        for k in range(0, len(names), MOST_PANELS)
    ]
    counts = [Float(missing_table(model), f"tbl-{name}-missing")] if own.known else []
    shown = [refer(each.label, figure + k) for k, each in enumerate(figures)]
    guide = sentences(
        *(f"{refer(each.label, tables + 1)} counts the missing values." for each in counts),
        f"{series(shown)} {'set' if shown[1:] else 'sets'} the imputed values beside the observed.",
    )
    return [Text(guide), *counts, *figures]


def _complete_cases(model: Model, tables: int) -> list[Block]:
    if not model.design.imputed:
        return []
    count = current_style().number((~model.design.incomplete).sum(), 0)
    if (complete := complete_cases(model)) is None:
        return [Text(f"The model has no estimates on the {count} complete cases alone.")]
    table = show(
        coefficients_table, side_by_side([model, complete]), ["Imputed data", "Complete cases"]
    ).tab_header(
        current_style().title(f"{model_of(summary_of(model))} with and without imputation")
    )
    beside = Float(table, f"tbl-{model_label(model)}-complete")
    guide = (
        f"{refer(beside.label, tables + 1)} sets the coefficients beside those of the {count} "
        "complete cases."
    )
    return [Text(guide), beside]


def _about(
    model: Model, views: list[View], files: list[str], tables: int, figure: int
) -> list[Block]:
    name = model_label(model)
    terms = Float(
        show(coefficients_table, [coefficients_of(model)], ratios=False), f"tbl-{name}-coefficients"
    )
    checks = Float(
        show(checks_table, Checks(summary_of(model), checks_of(model))), f"tbl-{name}-checks"
    )
    fit = Float(show(fit_figure, frequencies(model) or calibration(model)), f"fig-{name}-fit")
    methods = under_other_methods(model) if views else []
    others = [
        Float(show(sensitivity_table, alternatives(own, methods)), f"tbl-{name}-methods-{label}")
        for label, own in zip(view_labels(views), views, strict=True)
    ]
    repeated = [refer(table.label, tables + 3 + k) for k, table in enumerate(others)]
    guide = sentences(
        f"The formula was {model.formula}, and the random seed was {model.settings.seed}.",
        f"{refer(terms.label, tables + 1)} gives every parameter of the model.",
        f"{refer(checks.label, tables + 2)} and {refer(fit.label, figure)} check its assumptions.",
        f"{series(repeated)} {'give' if repeated[1:] else 'gives'} its predictions under several "
        "methods."
        if repeated
        else "",
        f"The unrounded estimates are in {series(files)}." if files else "",
    )
    return [Text(guide), terms, checks, fit, *others]


def _checksums(model: Model, name: str, several_files: bool) -> list[str]:
    """Of the values fitted, and of their file, which goes unnamed as that could name an author."""
    digest, weights = hashlib.sha256(), model.design.weights
    for own in model.completed():
        values = own.design.frame.assign(**{"": own.response.y})
        digest.update(pd.util.hash_pandas_object(values, index=False).to_numpy().tobytes())
    digest.update(b"" if weights is None else weights.astype("float32").tobytes())
    sums = {f"the rows in {name}": digest.hexdigest()}
    if source := model.names.source:
        sums = {
            f"the data file for {name}" if several_files else "the data file": source["sha256"],
            **sums,
        }
    return [f"The SHA-256 checksum of {what} is {digest}." for what, digest in sums.items()]


def _software(style: Style = APA) -> ApaTable:
    versions = [platform.python_version(), *map(version, _PACKAGES)]
    column = Column("version", "Version", versions, align="center")
    return styled_table(
        style, "Software", ["Python", *_PACKAGES], [column], title="software versions"
    )

"""The `glmreport` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import os
import shlex
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from glmreport.errors import GlmReportError, SpecificationError

_FIT_OPTIONS = {
    "exposure": ("COLUMN", "time or size at risk, for a count"),
    "offset": ("COLUMN", "a term whose coefficient is fixed at 1"),
    "trials": ("COLUMN", "the number of trials, for an outcome that counts successes"),
    "cluster": ("COLUMN", "groups of rows that are not independent"),
    "link": ("NAME", "a link other than the family's own"),
}


def _new(arguments: argparse.Namespace) -> None:
    from glmreport.manuscript.draft import Analysis
    from glmreport.manuscript.project import new

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    options = {name: given[name] for name in _FIT_OPTIONS if name in given}
    needed = ("data", "formula", "family")
    analysis = None
    if options or given.keys() & {*needed, "focal", "by"}:
        if missing := [f"--{name}" for name in needed if name not in given]:
            raise SpecificationError(
                f"A draft from your data needs {' and '.join(missing)} too, as in: glmreport new "
                'paper --data study.sav --formula "drinks ~ urgency + gender" --family poisson'
            )
        by = tuple(arguments.by or ())
        analysis = Analysis(
            given["data"], given["formula"], given["family"], arguments.focal, by, options
        )
    with warnings.catch_warnings(record=True) as caught:
        manuscript = new(arguments.folder, analysis)
    for warning in caught:
        print(f"Warning: {warning.message}", file=sys.stderr)
    print(f"Wrote {manuscript}\nNext: glmreport render {shlex.quote(str(arguments.folder))}")


def _render(arguments: argparse.Namespace) -> None:
    from glmreport.manuscript.render import render

    rendered = render(arguments.folder, arguments.to.lower().replace(",", " ").split())
    for file in rendered.files:
        print(f"Wrote {os.path.relpath(file) if file.is_relative_to(Path.cwd()) else file}")
    for warning in rendered.warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _install(arguments: argparse.Namespace) -> None:
    from glmreport.manuscript.project import install

    print(f"Wrote {install(arguments.folder)}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="glmreport", description="APA 7 manuscripts from generalized linear models."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    new = commands.add_parser("new", help="start a manuscript and its supplement")
    new.set_defaults(run=_new)
    new.add_argument("folder", metavar="DIR", type=Path, help="the project's folder")
    model = new.add_argument_group("a draft from your own data")
    model.add_argument(
        "--data", metavar="FILE", type=Path, help="text, Excel, SPSS, Stata, Parquet"
    )
    model.add_argument("--formula", help='such as "drinks ~ urgency + gender"')
    model.add_argument("--family", metavar="NAME", help="such as logistic or poisson")
    model.add_argument("--focal", metavar="COLUMN", help="the main predictor (default: the first)")
    model.add_argument(
        "--by", metavar="COLUMN", action="append", help="a predictor to split the results by"
    )
    for name, (metavar, meaning) in _FIT_OPTIONS.items():
        model.add_argument(f"--{name}", metavar=metavar, help=meaning)

    render = commands.add_parser("render", help="write Word, PDF and HTML files to DIR/_output")
    render.set_defaults(run=_render)
    render.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=".", help="a project or a .qmd file"
    )
    render.add_argument(
        "--to",
        metavar="FORMATS",
        default="docx,pdf,html",
        help="any of docx, pdf, html and latex (default: %(default)s)",
    )

    install = commands.add_parser("install", help="add or update the extension in a Quarto project")
    install.set_defaults(run=_install)
    install.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=".", help="the project's folder"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except (GlmReportError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

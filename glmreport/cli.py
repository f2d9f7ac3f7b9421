"""The `glmreport` command. Each subcommand imports what it needs, so that --help is instant."""

import argparse
import ast
import io
import re
import shlex
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glmreport.errors import GlmReportError, SpecificationError

if TYPE_CHECKING:
    from glmreport.manuscript.render import Rendered

# Keywords of `read_data` and `fit`: the name of the value, what it means, and how it is parsed.
Options = dict[str, tuple[str, str, dict[str, Any]]]
_SEVERAL = {"nargs": "+", "action": "extend"}
_READ_OPTIONS: Options = {
    "sheet": ("NAME", "the sheet of a workbook", {}),
    "header": ("ROW", "the row of column names, counting from 1", {"type": int}),
    "skip": ("ROW", "rows to leave out, such as 2 3", _SEVERAL),
    "missing": ("CODE", "codes for missing, such as NA -99, or by column: kids=98,99", _SEVERAL),
    "decimal": ("MARK", "the decimal mark, a point or a comma", {}),
    "separator": ("MARK", "the character between fields, or the word tab", {}),
    "encoding": ("NAME", "the encoding of the text, such as cp1250", {}),
}
_FIT_OPTIONS: Options = {
    "exposure": ("COLUMN", "time or size at risk, for a count", {}),
    "offset": ("COLUMN", "a term whose coefficient is fixed at 1", {}),
    "trials": ("COLUMN", "the number of trials, for an outcome that counts successes", {}),
    "freq_weights": ("COLUMN", "how many observations each row stands for", {}),
    "cluster": ("COLUMN", "groups of rows that are not independent", {}),
    "link": ("NAME", "a link other than the family's own", {}),
    "event": ("VALUE", "the value of a binary outcome to model", {}),
    "reference": ("COLUMN=VALUE", "base levels of predictors or a multinomial outcome", _SEVERAL),
    "robust": ("NAME", "sandwich standard errors, HC0 to HC3", {"nargs": "?", "const": "HC3"}),
    "quadrature": ("N", "points for each random effect", {"type": int}),
    "ci": ("METHOD", "auto, bootstrap, simulation or delta", {}),
    "draws": ("N", "the number of resamples or draws", {"type": int}),
    "level": ("SHARE", "the confidence level, such as 0.9", {"type": float}),
    "seed": ("N", "the seed of the draws", {"type": int}),
}
_SURVEY_OPTIONS: Options = {
    "weights": ("COLUMN", "sampling weights", {}),
    "strata": ("COLUMN", "strata", {}),
    "psu": ("COLUMN", "primary sampling units", {}),
    "fpc": ("COLUMN", "each stratum's population size or sampling fraction", {}),
    "replicates": ("COLUMN", "replicate weights, or the start of their names", _SEVERAL),
    "method": ("NAME", "jackknife, BRR, Fay, bootstrap or successive-difference", {}),
    "rho": ("SHARE", "Fay's coefficient", {"type": float}),
    "scale": ("NUMBER", "the multiplier of the replicates' squared deviations", {"type": float}),
}
_IMPUTE_OPTIONS: Options = {
    "auxiliary": ("COLUMN", "other columns that inform the imputations", _SEVERAL),
    "m": ("N", "the number of imputations", {"type": int}),
}
_ALL_OPTIONS = _READ_OPTIONS | _FIT_OPTIONS | _SURVEY_OPTIONS | _IMPUTE_OPTIONS
_QUOTED = "'[^']*'" + '|"[^"]*"'
# A quotation is matched first, so that the user's own text is passed over.
_KEYWORD = re.compile(
    rf"(?<!\w)(?:{_QUOTED})|\b({'|'.join([*_ALL_OPTIONS, 'family'])})="
    rf"({_QUOTED}|\[[^]]*]|{{[^}}]*}}|-?\d+|True)?(?: (?:in|to) read_data| in fit or wrap)?"
)


def _new(arguments: argparse.Namespace) -> None:
    from glmreport.manuscript.draft import Analysis
    from glmreport.manuscript.project import new

    given = {name: value for name, value in vars(arguments).items() if value is not None}
    options = {name: given[name] for name in _FIT_OPTIONS if name in given}
    reading = _reading({name: given[name] for name in _READ_OPTIONS if name in given})
    # A column that is given no codes has none, however its values look to the model.
    if isinstance(codes := reading.get("missing"), dict) and not all(codes.values()):
        options["missing"] = {name: [] for name, own in codes.items() if not own}
    needed = ("data", "formula", "family")
    analysis = None
    if given.keys() & {*_ALL_OPTIONS, *needed, "focal", "by", "exclude", "impute"}:
        if missing := [f"--{name}" for name in needed if name not in given]:
            raise SpecificationError(
                f"A draft from your data needs {' and '.join(missing)} too, as in: glmreport new "
                'paper --data study.sav --formula "drinks ~ urgency + gender" --family poisson'
            )
        by = tuple(arguments.by or ())
        analysis = Analysis(
            given["data"],
            given["formula"],
            given["family"],
            arguments.focal,
            by,
            options,
            reading,
            *_sample(given),
        )
    with warnings.catch_warnings(record=True) as caught:
        try:
            manuscript = new(arguments.folder, analysis)
        except GlmReportError as error:
            raise GlmReportError(_as_flags(str(error))) from None
        finally:  # A warning about the file may explain the error.
            for warning in caught:
                print(f"Warning: {_as_flags(str(warning.message))}", file=sys.stderr)
    print(f"Wrote {manuscript}\nNext: glmreport render {_quote(str(arguments.folder))}")


def _sample(given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str], dict[str, Any] | None]:
    """The keywords of `survey`, the exclusions, and the keywords of `impute` if it is wanted."""
    design, imputing = (
        {name: given[name] for name in own if name in given}
        for own in (_SURVEY_OPTIONS, _IMPUTE_OPTIONS)
    )
    if len(design.get("replicates", ())) == 1:
        design["replicates"] = design["replicates"][0]
    return (
        design,
        dict(given.get("exclude", ())),
        imputing if imputing or "impute" in given else None,
    )


def _reading(given: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `read_data`, from the words that were typed."""
    if "skip" in given:
        given["skip"] = _values(given["skip"])
    if given.get("separator") in ("tab", r"\t"):
        given["separator"] = "\t"
    if "missing" in given:
        columns: dict[str, list[Any]] = {}
        for column, _, codes in (word.rpartition("=") for word in given["missing"]):
            # As in "kids=98 99", a bare code belongs to the column named before it.
            columns.setdefault(column or next(reversed(columns), ""), []).extend(
                _values([codes] if codes or not column else [])
            )
        if "" in columns and len(columns) > 1:
            raise SpecificationError(
                "Give --missing for the whole file, as in -99, or by column, as in age=-99 kids=99."
            )
        given["missing"] = columns.get("", columns)
    return given


def _values(words: list[str]) -> list[Any]:
    """Whole numbers as numbers. Commas divide those, but not other words."""
    values: list[Any] = []
    for word in words:
        numbers = re.fullmatch(r"((^|,)(0|-?[1-9][0-9]*))+", word)
        values += map(int, word.split(",")) if numbers and word[0] != "," else [word]
    return values


def _as_flags(message: str) -> str:
    """Spell the options in a message as the command does: skip=[2, 3] becomes --skip 2 3."""

    def flag(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        words = []
        with suppress(SyntaxError, ValueError):  # No value, or a placeholder for one.
            words = _words(ast.literal_eval(found[2] or ""))
        # A bare decimal mark would look like the sentence's own punctuation.
        quoted = [f'"{word}"' if word in (".", ",") else _quote(word) for word in words]
        return " ".join([_flag(found[1]), *quoted])

    return _KEYWORD.sub(flag, message)


def _words(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}={word}" for name, own in value.items() for word in _words(own) or [""]]
    return [str(it) for it in (value if isinstance(value, list) else [value]) if it is not True]


def _flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def _quote(word: str) -> str:
    """A word as this system's shell needs it. cmd.exe knows only double quotation marks."""
    if sys.platform == "win32":
        return word if re.fullmatch(r"[\w.:\\/-]+", word) else f'"{word}"'
    return shlex.quote(word)


def _render(arguments: argparse.Namespace) -> None:
    from glmreport.manuscript.render import render

    formats, submission = arguments.to.lower().replace(",", " ").split(), arguments.submission
    if arguments.watch:
        _watch(arguments.folder, formats, submission)
    else:
        _report(render(arguments.folder, formats, submission=submission, earlier=arguments.earlier))


def _watch(folder: Path, formats: list[str], submission: bool) -> None:
    from glmreport.manuscript.watch import watch

    with closing(watch(folder, formats, submission=submission)) as events:
        for event in events:
            if isinstance(event, list):
                names = ", ".join(file.name for file in event[:3]) + ", …" * (len(event) > 3)
                print(
                    f"\n{time.strftime('%X')} Rendering{f' for {names}' * bool(event)}", flush=True
                )
                continue
            if isinstance(event, Exception):
                print(f"Error: {event}", file=sys.stderr)
            else:
                _report(event)
            print("Watching for changes. Press Ctrl-C to stop.", flush=True)


def _labels(arguments: argparse.Namespace) -> None:
    from glmreport.manuscript.render import find_documents
    from glmreport.manuscript.rendering.references import Labels, listing

    for document in find_documents(arguments.folder.resolve()):
        latest = Labels.last(document)
        print(f"{document.name}\n{listing(latest) or '  None in its last render, if it had one.'}")


def _report(rendered: "Rendered") -> None:
    from glmreport.manuscript.revision.changes import report

    if rendered.changes is None:
        print("The journal style has changed, so no numbers were compared with the last render's.")
    elif rendered.changes:
        print(report(rendered.changes))
    for file in rendered.files:
        print(f"Wrote {_short(file)}")
    if rendered.words:
        print("Words: " + "; ".join(f"{part} {n:,}" for part, n in rendered.words.items()))
    for warning in rendered.warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _merge(arguments: argparse.Namespace) -> None:
    from glmreport.manuscript.revision.merge import merge

    merged = merge(arguments.folder, arguments.edited, arguments.original)
    for file, backup in merged.backups.items():
        print(f"Wrote {_short(file)}. It is kept as it was in {backup.name}.")
    print(merged.summary)
    if merged.list_file:
        print(f"\n{merged.listing}\nThis list is in {_short(merged.list_file)}.")


def _short(file: Path) -> Path:
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def _install(arguments: argparse.Namespace) -> None:
    from glmreport.manuscript.extension import edited_files, install

    edited = edited_files(arguments.folder)
    print(f"Wrote {install(arguments.folder)}")
    for file in edited:
        print(f"Warning: Your own {file.name} is kept there as a .bak file.", file=sys.stderr)


def _app(arguments: argparse.Namespace) -> None:
    from importlib.util import find_spec

    if not all(map(find_spec, ("shiny", "pydantic"))):
        raise GlmReportError(
            'The app needs further packages. Install them with:\n    pip install "glmreport[app]"'
        )
    from glmreport.app.server import serve

    serve(arguments.file, arguments.browser)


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
    reading = new.add_argument_group("reading the file (an error says when one is needed)")
    design, sample = map(
        new.add_argument_group, ("a survey's design", "exclusions and missing values")
    )
    sample.add_argument(
        "--exclude",
        nargs=2,
        action="append",
        metavar=("REASON", "QUERY"),
        help='rows to leave out, as in "under 18" "age < 18"',
    )
    sample.add_argument(
        "--impute", action="store_const", const=True, help="keep incomplete rows by imputing"
    )
    for group, options in (
        (model, _FIT_OPTIONS),
        (reading, _READ_OPTIONS),
        (design, _SURVEY_OPTIONS),
        (sample, _IMPUTE_OPTIONS),
    ):
        for name, (metavar, meaning, parsing) in options.items():
            group.add_argument(_flag(name), metavar=metavar, help=meaning, **parsing)

    render = commands.add_parser("render", help="write Word, PDF and HTML files to DIR/_output")
    render.set_defaults(run=_render, earlier=None)
    render.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=".", help="a project or a .qmd file"
    )
    render.add_argument(
        "--to",
        metavar="FORMATS",
        default="docx,pdf,html",
        help="any of docx, pdf, html and latex (default: %(default)s)",
    )
    render.add_argument(
        "--submission",
        action="store_true",
        help="also write each figure as a PDF and a 600-dpi TIFF, and a separate title page",
    )
    render.add_argument(
        "--watch",
        action="store_true",
        help="render again at each change, without running the code for a change of words",
    )

    labels = commands.add_parser("labels", help="list the tables and figures to refer to")
    labels.set_defaults(run=_labels)
    labels.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=".", help="a project or a .qmd file"
    )

    diff = commands.add_parser("diff", help="render to Word, with the changes since OLD tracked")
    diff.set_defaults(run=_render, to="docx", submission=False, watch=False)
    diff.add_argument("folder", metavar="DIR", type=Path, help="a project or a .qmd file")
    diff.add_argument("earlier", metavar="OLD.docx", type=Path, help="the version you submitted")

    merge = commands.add_parser("merge", help="carry edits and comments from Word into the .qmd")
    merge.set_defaults(run=_merge)
    merge.add_argument("folder", metavar="DIR", type=Path, help="a project or a .qmd file")
    merge.add_argument("edited", metavar="EDITED.docx", type=Path, help="the file that came back")
    merge.add_argument(
        "--original",
        metavar="SENT.docx",
        type=Path,
        help="the file that you sent, if DIR/_output has no record of it",
    )

    app = commands.add_parser("app", help="go from a data file to a draft in your browser")
    app.set_defaults(run=_app)
    app.add_argument("file", metavar="FILE", type=Path, nargs="?", help="data, or a saved project")
    app.add_argument(
        "--no-browser", dest="browser", action="store_false", help="only print the address"
    )

    install = commands.add_parser("install", help="add or update the extension in a Quarto project")
    install.set_defaults(run=_install)
    install.add_argument(
        "folder", metavar="DIR", type=Path, nargs="?", default=".", help="the project's folder"
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A pipe on Windows lacks most characters.
            stream.reconfigure(errors="backslashreplace")
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
    except (GlmReportError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0

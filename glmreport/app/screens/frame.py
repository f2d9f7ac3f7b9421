"""The page's frame, its header, and the first screen."""

from typing import Any

from htmltools import HTML, Tag, TagChild, TagList, tags
from shiny import ui

from glmreport.app.files import MOST_BYTES
from glmreport.app.messages import Problem
from glmreport.app.screens import data, download, model, predictions, sample
from glmreport.app.screens.controls import Shown, alerts, button, command, go
from glmreport.app.workspace import Download

_SHINY = "<!-- Shiny's scripts -->"
_SCREENS = {
    "data": ("Data", data.screen),
    "model": ("Model", model.screen),
    "sample": ("Sample", sample.screen),
    "predictions": ("Predictions", predictions.screen),
    "download": ("Download", download.screen),
}


def page() -> Any:
    head = tags.head(
        tags.meta(charset="utf-8"),
        HTML(_SHINY),
        tags.title("glmreport"),
        tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        tags.link(rel="icon", href="static/icon.svg"),
        tags.link(rel="stylesheet", href="static/app.css"),
    )
    body = tags.body(
        tags.header(id="header", class_="region"),
        tags.main(
            tags.div(id="panel", class_="region"),
            tags.div(
                *(tags.div(id=name, class_="region") for name in ("tabs", "paper")), id="preview"
            ),
        ),
        tags.div(ui.input_file("file", "File", multiple=True), hidden=True),
        tags.div(tags.span(class_="spinner"), "Opening the file…", id="uploading", role="status"),
        tags.div(
            tags.h1("The app is not connected"),
            tags.p("If it is still running in the terminal, reload this page: nothing is lost."),
            id="stopped",
            role="alert",
        ),
        tags.script(src="static/app.js"),
        data_most_bytes=str(MOST_BYTES),
    )
    whole = f"<!DOCTYPE html>{tags.html(head, body, lang='en')}"
    return ui.page_html(whole, deps_replace_pattern=_SHINY)


def header(shown: Shown | None, notice: Problem | None) -> TagList:
    parts: list[TagChild] = [
        tags.span(tags.img(src="static/icon.svg", alt=""), "glmreport", class_="brand")
    ]
    if shown:
        steps = (
            button(
                TagList(tags.span(str(number), aria_hidden="true"), title),
                go(name),
                aria_current="step" if name == shown.state.view.screen else None,
                disabled=name != "data" and not shown.study.columns,
            )
            for number, (name, (title, _)) in enumerate(_SCREENS.items(), 1)
        )
        saving = shown.download == Download("paper.zip")
        parts += [
            tags.nav(*steps, aria_label="Steps"),
            tags.span(shown.state.choices.file, class_="file"),
            command("Undo", "undo", disabled=not shown.can_undo),
            command("Open…", "open"),
            command(
                "Saving…" if saving else "Save",
                "paper.zip",
                title="Download the project, to open here later",
            ),
        ]
    dismiss = command("×", "dismiss", "icon", aria_label="Dismiss")
    return TagList(
        *parts, tags.div(*alerts([notice], dismiss), class_="notice") if notice else None
    )


def panel(shown: Shown | None) -> TagChild:
    if not shown:
        return _start()
    name = shown.state.view.screen if shown.study.columns else "data"
    return tags.div(
        _SCREENS[name][1](shown), id=f"screen-{name}", class_="wide" if name == "data" else "side"
    )


def _start() -> Tag:
    formats = "SPSS, Stata, Excel, CSV, SAS, R or Parquet, or a project that you saved here"
    steps = {
        "Choose a model": "Pick an outcome and its predictors, and see which models suit them.",
        "Read the results": "The prose, tables and figure follow every choice, as they will print.",
        "Take the draft": "Download it for Word or as a PDF, with the project that reproduces it.",
    }
    return tags.div(
        tags.h1("From your data to a results section"),
        tags.p("Regression results in words that readers understand, with no code.", class_="lead"),
        tags.div(
            command("Open a data file", "open", "primary", autofocus=True),
            tags.p("or drop it here"),
            tags.small(f"{formats}. Up to {MOST_BYTES // 1_000_000} MB."),
            class_="drop",
        ),
        tags.p(
            "No data at hand? ",
            command("Try the example", "example", "link"),
            ", a simulated survey of hospital staff.",
        ),
        tags.ol(*(tags.li(tags.b(title), words) for title, words in steps.items())),
        tags.small("Your data stay on this computer. The app deletes its copy when you stop it."),
        class_="start wide",
        id="screen-start",
    )

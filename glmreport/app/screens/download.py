"""The draft's title and style, and its files."""

from htmltools import Tag, TagChild, TagList, tags

from glmreport.app.screens import controls as c
from glmreport.app.screens.controls import Shown

_STYLES = [("apa", "APA 7"), ("ama", "AMA (medicine)"), ("economics", "Economics")]
_FILES = {
    "manuscript.docx": ("Word draft", "The Method and Results, for you to write around."),
    "manuscript.pdf": ("PDF draft", "The same pages, to read or send."),
    "supplement.docx": ("Supplement", "The checks, other methods and the code, for Word."),
    "paper.zip": ("Project", "Your data, choices and code. Open it here to carry on."),
}


def screen(shown: Shown) -> TagChild:
    choices, progress = shown.state.choices, shown.progress
    title = c.text(("choices", "title"), choices.title, shown.study.title)
    style = c.select(("choices", "style"), _STYLES, choices.style)
    possible = bool(shown.study.ready and (progress.manuscript or progress.stage))
    causes = [own for own in progress.problems if own.stops and own.place != "comparison"]
    note = c.note(
        "A draft needs models that all have results. Until then, the project has no code."
    )
    blocked = None if possible else TagList(note, *c.alerts(causes[:1]))
    return TagList(
        c.section("The draft", c.field("Title", title), c.field("Journal style", style)),
        c.section(
            "Files",
            blocked,
            *(_file(shown, name, possible or name == "paper.zip") for name in _FILES),
            c.note(
                "The project holds a copy of your data file, so share it only as you would that."
            ),
        ),
    )


def _file(shown: Shown, name: str, possible: bool) -> Tag:
    title, words = _FILES[name]
    own = shown.download if shown.download and shown.download.name == name else None
    state: TagChild = None
    if own and own.busy:
        state = tags.p(tags.span(class_="spinner"), "Making it…", role="status", class_="note")
    elif own and own.error:
        state = tags.div(tags.p(own.error), class_="alert error", role="alert")
    elif own:
        link = tags.a(name, href=f"downloads/{name}", download=name)
        state = tags.p("Ready: ", link, role="status", class_="note")
    kind = "primary" if name == "manuscript.docx" else ""
    button = c.command(title, name, kind, disabled=not possible)
    return tags.div(tags.div(button, tags.small(words), class_="row"), state, class_="box download")

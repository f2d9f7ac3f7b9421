"""The file, its variables, and the words for one of them."""

from htmltools import Tag, TagChild, TagList, tags

from glmreport.app.choices import Reading
from glmreport.app.columns import MOST_LEVELS, Column, Level
from glmreport.app.edits import Edit
from glmreport.app.screens import controls as c
from glmreport.app.screens.controls import Shown

_KINDS = {"number": "Number", "categories": "Categories", "text": "Text", "date": "Date"}
_MARKS = {
    "decimal": {".": "Point (1.5)", ",": "Comma (1,5)"},
    "separator": {
        ",": "Comma",
        ";": "Semicolon",
        "\t": "Tab",
        "|": "Bar",
        " ": "Space",
        ":": "Colon",
    },
    "encoding": {
        "utf-8": "Unicode (UTF-8)",
        "utf-16-le": "Unicode (UTF-16)",
        "windows-1252": "Western European",
        "mac_roman": "Western European (Mac)",
        "windows-1250": "Central European",
        "windows-1251": "Cyrillic",
        "windows-1253": "Greek",
        "windows-1254": "Turkish",
        "windows-1255": "Hebrew",
        "windows-1256": "Arabic",
        "gbk": "Chinese (simplified)",
        "big5": "Chinese (traditional)",
        "cp932": "Japanese",
        "cp949": "Korean",
    },
}


def screen(shown: Shown) -> TagChild:
    columns, file = shown.study.columns, shown.state.choices.file
    alerts = c.alerts(shown.problems("reading", "fault"))
    if not columns:
        busy = tags.p(tags.span(class_="spinner"), "Reading the file…", role="status")
        other = c.command("Open another file", "open")
        body = [busy] if shown.progress.stage else [*alerts, *_options(shown), other]
        return tags.div(tags.h1(file), *body, class_="card alone")
    first = next(iter(columns.values()))
    chosen = columns.get(shown.state.view.variable or "", first)
    found = shown.matching(columns.values())
    headings = ("Variable", "Label", "Type", "Distribution", "Missing")
    options = _options(shown)
    listing = tags.div(
        tags.div(
            tags.h1(f"{first.present + first.missing:,} rows, {len(columns):,} variables"),
            c.search(shown),
            c.button("Choose a model →", c.go("model"), kind="primary"),
            class_="bar",
        ),
        *alerts,
        tags.details(tags.summary("How the file is read"), *options, id="reading")
        if options
        else None,
        tags.table(
            tags.thead(tags.tr(*(tags.th(own, scope="col") for own in headings))),
            tags.tbody(*(_row(own, own is chosen) for own in found[: c.MOST_LISTED])),
            class_="variables",
        ),
        c.more(len(found)),
        class_="listing",
    )
    return TagList(listing, tags.aside(*_editor(shown, chosen), id=c.key("editor", chosen.name)))


def _options(shown: Shown) -> list[Tag]:
    reading: Reading = shown.state.choices.reading
    path, usual = ("choices", "reading"), [(None, "Automatic")]

    def menu(name: str, words: dict[str, str]) -> Tag:
        chosen = getattr(reading, name)
        options = {**words, **({} if chosen in (None, *words) else {chosen: chosen})}
        return c.select((*path, name), [*usual, *options.items()], chosen)

    fields = {
        "sheet": ("Sheet", menu("sheet", {own: own for own in shown.progress.file.sheets})),
        "header": (
            "Row of names",
            c.numbers((*path, "header"), reading.header, "Automatic", "row"),
        ),
        "skip": (
            "Rows to leave out",
            c.numbers((*path, "skip"), reading.skip, "Such as 2, 3", "rows"),
        ),
        "decimal": ("Decimal mark", menu("decimal", _MARKS["decimal"])),
        "separator": ("Separator", menu("separator", _MARKS["separator"])),
        "encoding": ("Encoding", menu("encoding", _MARKS["encoding"])),
    }
    apt = [c.field(*own) for name, own in fields.items() if name in shown.progress.file.options]
    return [tags.div(*apt, class_="grid")] if apt else []


def _row(column: Column, chosen: bool) -> Tag:
    share = column.missing / max(1, column.missing + column.present)
    return tags.tr(
        tags.th(
            tags.label(c.radio(("view", "variable"), column.name, chosen), column.name), scope="row"
        ),
        tags.td(column.label, class_="label", title=column.label),
        tags.td(_KINDS[column.kind]),
        tags.td(_bars(column), tags.small(_extent(column)), class_="spread"),
        tags.td(
            f"{column.missing:,} ({'<1%' if share < 0.005 else format(share, '.0%')})"
            if column.missing
            else "–"
        ),
        class_="chosen" if chosen else None,
        id=c.key("row", column.name),
    )


def _bars(column: Column) -> Tag:
    tallest = max(column.bars, default=1)
    heights = (max(20 * count / tallest, min(count, 1)) for count in column.bars)
    path = "".join(f"M{at} 20v-{height:.1f}h.85V20z" for at, height in enumerate(heights))
    box, shape = f"0 0 {max(len(column.bars), 6)} 20", Tag("path", d=path)
    return tags.svg(
        shape, viewBox=box, preserveAspectRatio="none", class_="bars", aria_hidden="true"
    )


def _extent(column: Column) -> str:
    if column.kind == "number" and column.numbers:
        return f"{c.figure(column.numbers.low)} to {c.figure(column.numbers.high)}"
    return f"{column.distinct:,} value{'s' * (column.distinct != 1)}"


def _editor(shown: Shown, column: Column) -> list[TagChild]:
    name, path = column.name, ("choices", "variables", column.name)
    own, was = shown.state.choices.variable(name), shown.study.as_read[name]
    parts: list[TagChild] = [tags.h2(name), c.note(was.label) if was.label else None]
    if column.kind == "number" and (numbers := column.numbers):
        summary = f"{_extent(column)}; mean {c.figure(numbers.mean)}, SD {c.figure(numbers.sd)}"
        parts += [_bars(column), c.note(summary)]
    label = c.text((*path, "label"), own.label, shown.study.label(name))
    parts.append(
        c.field("Words for it", label, "As they read in a sentence, such as “age in years”.")
    )
    if was.numbers and was.levels:
        kinds = [(kind, _KINDS[kind]) for kind in ("number", "categories")]
        parts.append(c.field("Type", c.select((*path, "kind"), kinds, column.kind)))
    if column.levels and column.grouped:
        parts.append(_levels(shown, column))
    elif column.labelled:
        parts += [
            tags.div(
                f"{level.value}: {level.words} ({level.rows:,} rows)",
                _blank(column, level),
                class_="row",
            )
            for level in column.labelled[:MOST_LEVELS]
        ]
    codes = c.text((*path, "missing"), own.missing, "Such as -99, refused")
    hint = "Values that mean no answer, divided by commas, or as in 97 thru 99."
    if column.coded:
        hint = f"These are in {column.coded:,} row{'s' * (column.coded != 1)}, now missing."
    parts.append(c.field("Missing codes", codes, hint))
    if (absent := column.absent if column.coded else column.codes) and len(absent) < 10:
        words = f"No row has {', '.join(f'“{code}”' for code in absent)}."
        parts.append(tags.p(words, class_="alert warning"))
    if own.all_real:
        parts.append(c.check((*path, "all_real"), True, "Values that look like codes are real"))
    return parts


def _blank(column: Column, level: Level) -> Tag:
    edit = Edit("add", ("choices", "variables", column.name, "missing"), level.value)
    return c.remover(edit, f"Treat {level.value} as missing")


def _levels(shown: Shown, column: Column) -> TagChild:
    path, values = ("choices", "variables", column.name), column.values
    own, ranked = shown.state.choices.variable(column.name), column.kind == "categories"
    usual = {level.value: level.words for level in shown.study.as_read[column.name].levels}
    rows = []
    for at, level in enumerate(column.levels):
        value, name = level.value, str(level.value)
        words = c.text(
            (*path, "words", name), own.words.get(name), usual[value] or name, f"Words for {name}"
        )
        order = [*values[: at - 1], value, values[at - 1], *values[at + 1 :]]
        up = c.button(
            "↑", Edit("set", (*path, "order"), order), kind="icon", label=f"Move {name} up"
        )
        cells = (name, f"{level.rows:,}", None if column.kind == "text" else words)
        buttons = tags.td(up if at and ranked else None, _blank(column, level))
        rows.append(tags.tr(*map(tags.td, cells), buttons, id=c.key("level", path, value)))
    headings = tags.tr(
        *(tags.th(own, scope="col") for own in ("Value", "Rows", "Words")), tags.td()
    )
    table = tags.table(tags.thead(headings), tags.tbody(*rows), class_="levels")
    if column.kind == "text":
        return TagList(c.note("These words stop it from being read as a number."), table)
    reference = c.select((*path, "reference"), c.levels(column, "The first"), own.reference)
    return TagList(
        table,
        c.note("Plural nouns, such as “women”, read best. × treats a value as missing."),
        c.field("Reference level", reference) if ranked else None,
    )

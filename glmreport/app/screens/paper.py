"""The preview: the draft's pages, and how far the work has got."""

from htmltools import HTML, Tag, TagAttrs, TagChild, TagList, tags

from glmreport.app.edits import Edit
from glmreport.app.messages import Problem
from glmreport.app.screens import controls as c
from glmreport.app.screens.controls import Shown

_TABS = {
    "results": "Results",
    "predictions": "Predictions",
    "method": "Method",
    "checks": "Checks",
    "comparison": "Comparison",
    "code": "Code",
}
_HOMES = {"reading": "data", "exclusions": "sample", "weights": "sample", "imputation": "sample"}


def _tab(shown: Shown) -> tuple[str, str]:
    """The tab on the screen, and the page that it shows some or all of."""
    tab = shown.state.view.tab
    return tab, "results" if tab == "predictions" else tab


def tabs(shown: Shown | None) -> TagChild:
    if not shown or shown.state.view.screen == "data" or not shown.study.columns:
        return ""
    tab, source = _tab(shown)
    buttons = (
        c.button(
            title, Edit("set", ("view", "tab"), name), aria_current="page" if name == tab else None
        )
        for name, title in _TABS.items()
    )
    return TagList(tags.nav(*buttons, aria_label="Preview"), _status(shown, source))


def sheet(shown: Shown | None) -> TagChild:
    if not shown or not shown.study.columns:
        return ""
    tab, source = _tab(shown)
    scrolled: TagAttrs = {"tabindex": "0", "role": "region", "aria-label": _TABS[tab]}
    return tags.div(scrolled, *_content(shown, tab, source), class_="sheet", id=f"sheet-{tab}")


def _status(shown: Shown, source: str) -> Tag:
    stage, (job, page) = shown.progress.stage, shown.progress.pages.get(source, (0, None))
    current = page if job == shown.progress.job else None
    settled = current and current.final and all(current.blocks)
    if settled or (source == "code" and shown.progress.manuscript):
        return tags.div(
            "✓ As it will print" if settled else "", id="status", role="status", class_="final"
        )
    if not stage:
        return tags.div(id="status", role="status")
    bar = tags.progress(value=stage.share, aria_label="Progress")
    return tags.div(f"{stage.words}…", bar, id="status", role="status")


def _content(shown: Shown, tab: str, source: str) -> list[TagChild]:
    progress, study, place = shown.progress, shown.study, shown.state.model
    job, page = progress.pages.get(source, (0, None))
    if not study.ready or (source in ("results", "checks") and place not in study.ready):
        need = "the predictors" if study.models[place].family else "an outcome"
        return [_empty(f"Choose {need}", "The results appear here, and follow each change.")]
    if tab == "comparison" and not study.rivals:
        return [_empty("Add a second model", "Models of the same outcome are compared here.")]
    if tab == "code" and progress.manuscript:
        return [c.note("This is the project’s manuscript.qmd."), tags.pre(progress.manuscript)]
    own = shown.problems(source, "fault")
    if job != progress.job:
        if any(it.stops for it in own):
            return _alerts(shown, own)
        causes = [it for it in progress.problems if it.stops and it.place not in _TABS]
        causes = [
            it
            for it in causes
            if it.place in (place, *_HOMES) or source not in ("results", "checks")
        ]
        if causes:
            return [_blocked(shown, causes[0])]
    if not page:
        return [tags.article(tags.div(class_="skeleton"), class_="page", aria_busy="true")]
    blocks = [
        tags.div(
            HTML(drawn) if drawn else tags.div(class_="skeleton"),
            class_="block" if new and job == progress.job else "block stale",
        )
        for new, drawn in zip(page.blocks, progress.drawn[source], strict=True)
    ]
    # A section ends with its figure and table of predictions.
    blocks = blocks[-2:] if tab == "predictions" else blocks
    quick = not page.final or not all(page.blocks)
    words = "Quick preview: the intervals and p values are approximate until the final ones arrive."
    banner = tags.p(words if quick else "", class_="quick", id="quick")
    style = shown.state.choices.style
    return [banner, *_alerts(shown, own), tags.article(*blocks, class_=f"page {style}", id="page")]


def _alerts(shown: Shown, problems: list[Problem]) -> list[TagChild]:
    return [
        c.alerts([own], _same_rows(shown) if "different rows" in own.text else None)
        for own in problems
    ]


def _same_rows(shown: Shown) -> Tag | None:
    """The exclusions that would give all the models the same rows."""
    study, sample = shown.study, shown.state.choices.sample
    each = ([set(study.ready[place].predictors) for place in own] for own in study.rivals)
    partly = {name for own in each for name in set.union(*own) - set.intersection(*own)}
    partly -= {own.variable for own in sample.exclusions if own.comparison == "missing"}
    rule = {"comparison": "missing", "reason": "missing a variable of any model"}
    edits = [
        Edit("add", ("choices", "sample", "exclusions"), {"variable": name, **rule})
        for name, column in study.columns.items()
        if name in partly and column.missing and not sample.impute
    ]
    return c.button("Exclude the rows that any model lacks", *edits) if edits else None


def _empty(title: str, *words: TagChild) -> Tag:
    return tags.div(tags.h2(title), *map(tags.p, words), class_="empty")


def _blocked(shown: Shown, cause: Problem) -> Tag:
    """The message itself is beside its cause, unless that is on another screen."""
    view, place = shown.state.view, cause.place
    home = _HOMES.get(str(place), "predictions" if view.screen == "predictions" else "model")
    if home == view.screen and place in (shown.state.model, *_HOMES):
        return _empty("No results with these choices", "The message beside them says why.")
    edits = [
        c.go(home),
        *([Edit("set", ("view", "model"), place)] if isinstance(place, int) else ()),
    ]
    return _empty("No results with these choices", cause.text, c.button("Go to the cause", *edits))

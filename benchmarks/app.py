"""Seconds from a change in Chromium until the app shows it, on 5,000 rows and 10 predictors."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Locator, Page, expect

from benchmarks.markdown import print_head, print_row
from benchmarks.simulate import outcome
from tests.app.browser import chromium, press, running, step, visit

_ROWS, _REPEATS, _PAUSE = 5_000, 5, 1_500
_OUTCOMES = {"logistic": "Logistic", "linear": "Linear", "poisson": "Poisson", "ordinal": "Ordinal"}
# In the page, so that no time is added by asking: from the event to the first fresh block, and to
# all of them.
_WATCH = """() => { window.times = new Promise(done => {
  const times = [], has = selector => document.querySelector(selector);
  let start;
  const tests = [
    () => has(".block.stale"),
    () => has(".block:not(.stale)"),
    () => !has(".block.stale"),
  ];
  const watcher = new MutationObserver(() => {
    while (start && tests[times.length]?.()) times.push((performance.now() - start) / 1000);
    if (times.length === tests.length) watcher.disconnect(), done(times.slice(1));
  });
  document.addEventListener("input", () => start = performance.now(), {once: true});
  watcher.observe(document.body, {subtree: true, attributes: true, childList: true});
})}"""


def _data() -> pd.DataFrame:
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(_ROWS, 8 + _REPEATS)).round(3)).add_prefix("x")
    data["sex"], data["site"] = rng.choice(["men", "women"], _ROWS), rng.choice([*"abcd"], _ROWS)
    eta = (0.4 * data.x0 + 0.2 * data.x1).to_numpy()
    return data.assign(**{family: outcome(family, eta, rng) for family in _OUTCOMES})


def _cpu() -> float:
    """The seconds that the app's processes have used, which a busy machine changes little."""
    each = psutil.Process().children(recursive=True)
    ours = (own for own in each if own.name().startswith("python"))
    return sum(own.cpu_times().user + own.cpu_times().system for own in ours)


def _timed(page: Page, change: Callable[[], object]) -> list[float]:
    """Each change comes soon after the last one shows, and interrupts the work that follows it."""
    expect(page.locator(".block.stale")).to_have_count(0)
    page.wait_for_timeout(_PAUSE)
    page.evaluate(_WATCH)
    before = _cpu()
    change()
    return [*page.evaluate("window.times"), _cpu() - before]


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _data().to_csv(file := Path(folder, "study.csv"), index=False)
        with running(file) as (_, address), chromium() as browser:
            print_head("Model", "Change", "Text and tables", "The figure too", "CPU")
            _measure(visit(browser, address))


def _measure(page: Page) -> None:
    def box(name: str) -> Locator:
        return page.get_by_role("checkbox", name=name, exact=True)

    for family, title in _OUTCOMES.items():
        step(page, "Model")
        page.get_by_label("Outcome").select_option(family)
        page.get_by_role("radio", name=title).first.check()
        page.locator("#screen-model details").evaluate("list => list.open = true")
        for name in [*(f"x{k}" for k in range(7)), "sex", "site"]:
            box(name).check()
        expect(page.locator(".block:not(.stale)", has_text="Site")).not_to_have_count(0)
        added, moved = [], []
        for name in (f"x{8 + k}" for k in range(_REPEATS)):
            added.append(_timed(page, box(name).check))
            box(name).uncheck()
        box("x7").check()
        step(page, "Predictions")
        for _ in range(_REPEATS):
            moved.append(_timed(page, lambda: page.get_by_role("slider").first.press("PageUp")))
        page.get_by_role("button", name="Reset").click()
        step(page, "Model")
        press(page, "Remove x7")
        for change, times in (("Add the tenth predictor", added), ("Move a slider", moved)):
            print_row(title, change, *(f"{median(own):.2f}" for own in zip(*times, strict=True)))

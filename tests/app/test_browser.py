"""The app as a user meets it, in Chromium."""

import re
import zipfile

import docx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from glmreport.app.files import MOST_BYTES
from glmreport.cli import main
from tests.app.browser import CHROMIUM, chromium, final, press, running, step, tab, visit

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("app-browser"),
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH"),
]
ODD = "<img src=x onerror=alert(1)> *a* `{python} 6*7` {{< meta title >}}"


@pytest.fixture(scope="module")
def browser():
    with chromium() as own:
        yield own


@pytest.fixture(scope="module")
def address():
    with running() as (_, own):
        yield own


@pytest.fixture
def page(browser, address):
    """A page that must run no script of the data's, meet no fault, and ask no other server."""
    own, strays = visit(browser, address), []
    own.on("dialog", lambda dialog: (strays.append(dialog.message), dialog.dismiss()))
    own.on("pageerror", strays.append)
    own.on("request", lambda it: it.url.startswith(address) or strays.append(it.url))
    own.reload()
    expect(own.locator("#panel > div")).to_be_visible()
    yield own
    own.close()
    assert not strays


def open_file(page, file):
    with page.expect_file_chooser() as chooser:
        page.locator("[data-command=open]").first.click()
    chooser.value.set_files(file)


def download(page, name, file):
    with page.expect_download() as event:
        press(page, name)
    event.value.save_as(file)
    return file


def squeezed(text):
    return re.sub(r"[\s\u200b\u2060]", "", text)


def printed(page):
    """The text of each paragraph and of each table's body on the preview's page."""
    return list(map(squeezed, page.locator("#page :is(p, tbody)").all_text_contents()))


def word_text(file):
    return squeezed("".join(docx.Document(file).element.xpath("//w:t/text()")))


def test_the_example_by_keyboard_alone(page):
    keys = page.keyboard
    expect(page.get_by_role("button", name="Open a data file")).to_be_focused()
    keys.press("Tab")
    keys.press("Enter")
    final(page, "the odds of insomnia increased with job strain")
    for _ in range(20):
        keys.press("Tab")
        if page.evaluate("document.activeElement.type") == "radio":
            break
    keys.press("ArrowDown")
    final(page, "Modified Poisson Regression")
    expect(page.get_by_role("radio", name="Modified Poisson")).to_be_focused()
    for screen in ("Data", "Model", "Sample", "Predictions", "Download"):
        step(page, screen)
        unnamed = "all => all.filter(n => !n.ariaLabel && !n.labels.length).map(n => n.outerHTML)"
        assert page.locator("#panel :is(input, select)").evaluate_all(unnamed) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280


@pytest.mark.render
def test_from_a_file_to_a_draft_and_back(page, browser, tmp_path):
    rng, n = np.random.default_rng(5), 400
    data = pd.DataFrame({ODD: rng.normal(size=n).round(2), "age": rng.integers(16, 70, n)})
    data["arm"] = rng.integers(0, 2, n)
    data["visits"] = rng.poisson(np.exp(0.3 * data[ODD] + 0.4 * data.arm))
    data.loc[:9, "age"] = -99
    with pd.ExcelWriter(file := tmp_path / "my study.xlsx") as book:
        data.head(5).to_excel(book, sheet_name="Pilot", index=False)
        data.to_excel(book, sheet_name="Main", index=False)

    open_file(page, file)
    expect(page.get_by_role("alert")).to_contain_text("several sheets")
    page.get_by_label("Sheet").select_option("Main")
    expect(page.get_by_role("heading", name="400 rows, 4 variables")).to_be_visible()
    page.get_by_role("radio", name="arm").check()
    page.get_by_label("Words for 0").fill("controls")
    page.get_by_label("Words for 1").fill(f"patients {ODD}")
    step(page, "Model")
    page.get_by_label("Outcome").select_option("visits")
    expect(page.get_by_role("radio", name=re.compile("^Poisson"))).to_be_checked()
    for name in (ODD, "arm", "age"):
        page.get_by_role("checkbox", name=name).check()
    expect(page.locator("#predictors .error")).to_contain_text("“age” is -99 in 10 rows")
    press(page, "Treat them as missing")
    final(page, ODD)
    press(page, "+ Add a model")
    press(page, "+ Add an interaction")
    page.get_by_label("Name of this model").fill(ODD)

    step(page, "Sample")
    press(page, "+ Add an exclusion")
    expect(page.get_by_label("Exclusion 1: variable")).to_be_focused()
    page.get_by_label("Exclusion 1: variable").select_option("age")
    page.get_by_label("Exclusion 1: comparison").select_option("is below")
    page.get_by_label("Exclusion 1: value").fill("18")
    final(page, f"we excluded {data.age.between(0, 17).sum()} ")
    step(page, "Predictions")
    page.get_by_role("slider").press("End")
    final(page, "age at 69")
    step(page, "Download")
    page.get_by_label("Title").fill(ODD)
    page.reload()  # at once, while that is still being typed
    expect(page.get_by_label("Title")).to_have_value(ODD)

    tabs = []
    for name in ("Results", "Method", "Comparison"):
        tab(page, name)
        final(page)
        tabs.append(printed(page))
    results, method, comparison = tabs
    shown = [*results, *method, *comparison[:4]]  # the draft has the first of its two tables
    word = word_text(download(page, "Word draft", tmp_path / "draft.docx"))
    with zipfile.ZipFile(saved := download(page, "Save", tmp_path / "saved.zip")) as archive:
        archive.extractall(tmp_path)
    assert main(["render", str(tmp_path / "paper" / "manuscript.qmd"), "--to", "docx"]) == 0
    assert word_text(tmp_path / "paper" / "_output" / "manuscript.docx") == word
    assert word.startswith(squeezed(ODD)) and "bootstrap" in "".join(results)
    assert squeezed(ODD) + results[0] in word  # the second model's heading
    assert len(shown) > 20 and [own for own in shown if own not in word] == []

    with running(saved) as (_, later):
        again = visit(browser, later)
        again.locator("#model-1").click()
        final(again, "age at 69")
        assert printed(again) == results
    expect(again.get_by_role("heading", name="The app is not connected")).to_be_visible()


def test_slow_work_leaves_the_screen_free_and_says_that_it_is_a_preview(page, tmp_path):
    rng = np.random.default_rng(2)
    data = pd.DataFrame(rng.normal(size=(9000, 12)).round(3)).add_prefix("x")
    data["y"] = rng.integers(1, 8, len(data))
    data.to_csv(file := tmp_path / "large.csv", index=False)
    open_file(page, file)
    expect(page.get_by_role("heading", name="9,000 rows")).to_be_visible()
    step(page, "Model")
    page.get_by_label("Outcome").select_option("y")
    for name in ("x0", "x1", "x2", "x3"):
        page.get_by_role("checkbox", name=name, exact=True).check()
    expect(page.locator("#status")).to_contain_text(re.compile("final intervals|Bootstrap"))
    expect(page.locator("#quick")).to_contain_text("Quick preview")
    expect(page.locator("#page")).to_contain_text("Ordinal")
    page.get_by_role("radio", name="Linear").check()
    final(page, "Linear Regression")
    expect(page.locator("#quick")).to_be_empty()
    expect(page.locator("#page")).not_to_contain_text("Ordinal")

    with (huge := tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(MOST_BYTES + 1)
    open_file(page, huge)
    expect(page.get_by_role("alert")).to_contain_text("up to 200 MB")
    page.keyboard.press("Control+z")
    expect(page.get_by_role("radio", name="Ordinal")).to_be_checked()

    data.head(150).to_csv(revised := tmp_path / "revised.csv", index=False)
    open_file(page, revised)
    press(page, "Use those choices with this file")
    step(page, "Model")
    final(page, re.compile(r"N\s=\s150"))

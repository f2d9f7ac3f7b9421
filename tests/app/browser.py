"""The app in a process of its own, and Chromium on its page. The benchmark uses these too."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
_PATIENCE = 120_000  # ms, for a busy machine


@contextmanager
def running(*arguments, **environment):
    """The process of `glmreport app`, and the address that it printed."""
    command = [sys.executable, "-m", "glmreport", "app", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            yield process, re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(30)
            finally:
                process.kill()


@contextmanager
def chromium():
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE)


def visit(browser, address):
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(_PATIENCE)
    page.goto(address)
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def step(page, name):
    page.get_by_label("Steps").get_by_role("button", name=name).click()
    expect(page.locator(f"#screen-{name.lower()}")).to_be_visible()


def tab(page, name):
    page.get_by_label("Preview").get_by_role("button", name=name).click()
    expect(page.locator(f"#sheet-{name.lower()}")).to_be_visible()


def final(page, words=""):
    """Wait for the page that has these words to be as it will print."""
    expect(page.locator(".block:not(.stale)", has_text=words).first).to_be_visible()
    expect(page.locator("#status")).to_contain_text("As it will print")

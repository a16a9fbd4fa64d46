"""A browser in which to look at the viewer."""

import contextlib
import shutil
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CHROMIUM_FLAGS)


@contextlib.contextmanager
def watched_page(browser, **options):
    """A page that may log no error, open no dialog, and load nothing from elsewhere."""
    complaints, hosts = [], set()
    with browser.new_context(viewport={"width": 1400, "height": 900}, **options) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("dialog", lambda dialog: complaints.append(dialog.message))
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        try:
            yield page
        finally:
            assert not complaints
    assert hosts <= {None, "127.0.0.1"}


def export_page(kflow, run):
    """Returns the URL of the file."""
    path = kflow.cwd / f"{run}.html"
    with path.open("w") as out:
        kflow("export", run, "--format", "html", stdout=out)
    return path.as_uri()

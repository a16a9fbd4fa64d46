"""The served and the exported viewer in Chromium, on runs of a scripted model."""

import json
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support.browser import chromium, export_page, watched_page
from support.cli import Kflow
from support.flows import write_flow
from support.models import Call, StandIn, Turn, Usage
from support.serve import serving

expect.set_options(timeout=60_000)

MARKUP = "</script><!--<script><img src=x onerror=alert(1)><b>bold</b>"
DIFF = """\
diff --git a/net/a.c b/net/a.c
--- a/net/a.c
+++ b/net/a.c
@@ -10,3 +10,3 @@ int get(void)
 \tlock();
--- count;
+\tput(session);
 \tunlock();
- a list that follows
"""
GREP = "net/x-1-y.c=7=int get(void)\nnet/x-1-y.c-8-{\nnet/x-1-y.c:9:\thold(sk);\n--\nb.h:3:hold\n"
CONSOLE = "".join(f"[ {n:4}.000000][    T1] booting\r\n" for n in range(500)) + (
    "[  600.1][  T42] BUG: KASAN: use-after-free in get+0x10/0x20\r\n"
    "[  600.2][  T42] Call Trace:\r\n"
    "[  600.3][  T42]  get+0x10/0x20 net/a.c:11\r\n"
)
FIX = """
    inputs: {Task: string, Diff: string}
    outputs: [Diff, Verdict]
    steps:
      - {action: echo, with: {Text: attach}}
      - agent: coder
        instruction: "You fix. {{Task}}"
        prompt: "{{Task}}"
        tools: [echo]
        results: {Verdict: string}
"""
BROKEN = """
    steps:
      - try: [{action: echo, with: {Text: failure}}]
      - parallel:
          - {action: echo, with: {Text: slow, Milliseconds: 600000}, as: {Echo: Slow}}
          - {action: echo, with: {Text: failure}}
"""
LONG = """
    steps:
      - {loop: calls, max: 1000, counter: A, steps: [{action: add}]}
"""
TURNS = [
    Turn(
        MARKUP,
        thoughts=f"A needle. {MARKUP}",
        calls=[Call("echo", Text=text) for text in (GREP, CONSOLE, "  41:\tint x;\n  42:\n")],
        usage=Usage(1000, 20, 30),
    ),
    Turn(calls=[Call("echo", Text="mistake"), Call("echo", {MARKUP: 1})], usage=Usage(2000, 10)),
    Turn(calls=[Call("set-results", Verdict="fixed")], usage=Usage(3000, 5, cached=2000)),
]


@pytest.fixture(scope="module")
def kflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("viewer")
    kflow = Kflow(folder / "home", folder)
    with StandIn(TURNS) as model:
        inputs = ["--task", MARKUP, f"--diff={DIFF}", "--model", model.spec]
        kflow("run", write_flow(kflow, FIX, "fix"), "--id", "good", *inputs)
    kflow("run", write_flow(kflow, BROKEN, "broken"), "--id", "bad", status=1)
    kflow("run", write_flow(kflow, LONG, "long"), "--id", "long")
    return kflow


@pytest.fixture(scope="module")
def url(kflow):
    with serving(kflow) as url:
        yield url


@pytest.fixture(scope="module")
def page():
    with chromium() as browser, watched_page(browser) as page:
        yield page


@pytest.fixture(params=["served", "exported"])
def visit(request, kflow, url, page):
    def visit(run, place=""):
        start = url if request.param == "served" else export_page(kflow, run)
        page.goto("about:blank")
        page.goto(f"{start}#run={run}{place}")
        expect(page.locator(".pane section").first).to_be_visible()
        return page.locator(".pane")

    return visit


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def cells(pane, first):
    return pane.locator(f"tr:has(td:first-child:text-is('{first}')) td").all_inner_texts()


def test_a_run_opens_on_its_verdict_and_figures(visit, page):
    pane = visit("good")
    expect(pane.locator(".verdict b")).to_have_text(["fixed"])
    expect(pane.locator(".removed")).to_have_text(["--- count;"])
    expect(pane.locator(".added")).to_have_attribute("data-number", "11")
    expect(pane).to_contain_text("2 errors on the way")
    expect(pane.locator("tr", has_text="6,000").locator("td")).to_contain_text(
        ["3", "6,000", "2,000", "35", "30"]
    )
    assert cells(pane, "echo")[1:3] == ["6", "2"]

    pane.locator("figure", has_text="Context").locator("a").nth(1).click()
    expect(pane.locator("h1")).to_contain_text("turn 2")
    press(page, "t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    press(page, "t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_each_span_is_readable_and_markup_stays_text(visit, page):
    pane = visit("good", "&span=1")
    expect(pane.locator("details", has_text="log.txt")).to_contain_text("a␀log")
    with page.expect_download() as download:
        pane.get_by_text("Download").click()
    assert Path(download.value.path()).read_bytes() == b"a\0log"

    for _ in ("the agent's instruction and prompt", "the turn's thoughts and reply"):
        press(page, "j")
        expect(pane.locator(".line", has_text=MARKUP)).to_have_count(2)
    expect(pane).to_contain_text("A needle.")
    press(page, "j")
    results = pane.locator("details", has_text="Results")
    expect(results.locator(".file")).to_have_text(["net/x-1-y.c", "b.h"])
    expect(results.locator(".hit")).to_have_text(["hold(sk);", "hold"])
    press(page, "j")
    expect(results.locator(".alarm")).to_contain_text("BUG: KASAN")
    expect(results.locator(".frame b")).to_have_text("get")
    results.get_by_text("earlier lines").click()
    expect(results.locator(".line")).to_have_count(503)
    press(page, "j")
    expect(results.locator("[data-number='41']")).to_have_text("int x;")
    press(page, "e", "e")
    expect(pane.locator("dt", has_text=MARKUP)).to_be_visible()
    expect(page.locator("img, b:text-is('bold')")).to_have_count(0)


def test_search_and_links(visit, page):
    pane = visit("good")
    press(page, "/", *"NEEDLE", "Enter")
    expect(pane.locator("mark")).to_have_text(["needle"])
    expect(page.locator(".row .name")).to_have_text(["fix", "coder", "turn 1"])
    expect(page).to_have_url(re.compile("#run=good&span=3&q=NEEDLE$"))
    page.reload()
    expect(pane.locator("mark")).to_have_text(["needle"])
    page.get_by_label("Search").fill("")
    expect(page.locator(".row")).to_have_count(12)
    press(page, "Escape", "ArrowDown", "ArrowLeft", "h")
    expect(page.locator(".row .name")).to_have_text(["fix", "echo", "coder"])


def test_a_failed_run_points_at_the_failure_that_ended_it(visit):
    pane = visit("bad")
    expect(pane.locator(".ending")).to_contain_text("the toy is broken")
    pane.locator(".ending a").click()
    expect(pane.locator(".facts").first).to_contain_text("/2/echo")


def test_only_the_rows_in_sight_exist(visit, page):
    pane = visit("long", "&span=1501")
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()
    press(page, "G")
    expect(pane).to_contain_text("/calls/1000/add")
    assert page.locator(".row").count() < 100


def test_an_imported_run_without_ends(tmp_path, kflow, page):
    spans = kflow.spans("good")
    for span in spans:
        del span["Finished"]
        span.pop("Results", None)
    other = Kflow(tmp_path / "home", tmp_path)
    (tmp_path / "spans.json").write_text(json.dumps(spans))
    page.goto(export_page(other, other("import", "spans.json").stdout.strip()))
    expect(page.locator(".row")).to_have_count(len(spans))
    expect(page.locator(".pane")).to_contain_text("6,000")
    expect(page.locator("body")).not_to_contain_text(re.compile("NaN|undefined"))


def test_the_list_filters_and_searches(url, page):
    page.goto(url)
    runs = page.locator("a.open")
    expect(runs).to_have_text(["long", "bad", "good"])
    page.get_by_label("Status").select_option("failed")
    expect(runs).to_have_text(["bad"])
    for place in ("flow=fix", "output=Verdict%3Dfixed"):
        page.goto(f"{url}#{place}")
        expect(runs).to_have_text(["good"])
    page.goto(f"{url}#until=2001-01-01")
    expect(page.get_by_text("No run matches.")).to_be_visible()
    page.goto(f"{url}#text=needle")
    page.locator("a.match").click()
    expect(page.locator(".pane mark")).to_have_text(["needle"])


def test_a_running_run_is_followed(tmp_path, page):
    kflow = Kflow(tmp_path / "home", tmp_path)
    may_end = threading.Event()

    def script(conversation):
        assert conversation.step == 0 or may_end.wait(300)
        return TURNS[2] if conversation.step else Call("echo", Text="first")

    with serving(kflow) as url, StandIn(script) as model, watched_page(page.context.browser) as tab:
        tab.goto(url)
        expect(tab.get_by_text("No runs yet")).to_be_visible()
        inputs = ["--task", "x", "--diff", "y", "--model", model.spec]
        with kflow.start("run", write_flow(kflow, FIX), *inputs) as run:
            try:
                tab.locator("a.open").click()
                expect(tab.locator(".ending")).to_contain_text("Now in coder › turn 2")
            finally:
                may_end.set()
            assert run.wait() == 0
        expect(tab.locator(".verdict b")).to_have_text(["fixed", "y"])
        expect(tab.locator(".row.finished")).to_have_count(7)

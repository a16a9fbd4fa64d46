"""How long a run of 10,000 spans takes to open. Run on an idle machine."""

import statistics
import time

from support.browser import chromium, export_page, watched_page
from support.flows import query, write_flow
from support.models import Call, StandIn, Turn
from support.serve import serving

FLOW = """
    steps:
      - loop: attempts
        max: 250
        steps: [{agent: coder, prompt: Search., tools: [echo], reply: Reply}]
"""
HITS = "net/core/sock.c:100:\tstatic int a_line_of_source(struct sk_buff *skb);\n" * 30


def script(conversation):
    if conversation.step == 3:
        return "Done."
    calls = [Call("echo", Text=f"{HITS}{conversation.step} {n}") for n in range(12)]
    return Turn(thoughts="Where is it used? " * 20, calls=calls)


def seconds_to_open(page, url):
    """Until the tree and the overview's last table are on the screen."""
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(f"{url}#run=big", wait_until="commit")
    page.locator("h2:text-is('Tools')").wait_for()
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    seconds = time.perf_counter() - start
    assert page.locator(".row").count() > 20
    return seconds


def test_a_run_of_10000_spans_opens_in_a_second(kflow):
    with StandIn(script) as model:
        kflow("run", write_flow(kflow, FLOW), "--id", "big", "--model", model.spec, timeout=3000)
    ((spans,),) = query(kflow, "SELECT count(*) FROM spans")
    assert spans >= 10_000

    with serving(kflow) as url, chromium() as browser, watched_page(browser) as page:
        served = statistics.median(seconds_to_open(page, url) for _ in range(5))
        with watched_page(browser) as other:
            file = export_page(kflow, "big")
            exported = statistics.median(seconds_to_open(other, file) for _ in range(5))
    size = (kflow.cwd / "big.html").stat().st_size / 1e6
    print(f"{spans} spans open in {served:.2f} s served, {exported:.2f} s from {size:.0f} MB")
    assert served < 1 and exported < 1

"""The report of analyze in a real browser."""

from support.browser import chromium, watched_page
from support.revisions import remember, revised

TRAP = "trap: </td><img src=x onerror=alert(1)> & '"


def test_the_page_has_charts_and_shows_mail_as_text(kflow, tmp_path):
    remember(kflow, revised("one", 0), revised("trap", 200, title=TRAP))
    report = tmp_path / "report.html"
    report.write_text(kflow("run", "analyze", "--output", "Html").stdout)
    with chromium() as browser, watched_page(browser) as page:
        page.goto(report.as_uri())
        assert page.locator("section").count() == 13 and page.locator("img").count() == 0
        assert TRAP in page.locator("#case-studies").inner_text()
        assert page.locator("#bug-type .bar i").first.bounding_box()["width"] > 50
        columns = page.locator("#difficulty rect").all()
        tall = [i for i, each in enumerate(columns) if float(each.get_attribute("height"))]
        assert len(columns) == 13 and tall == [2]

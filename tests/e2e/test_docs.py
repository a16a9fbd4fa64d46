"""The manual's links lead somewhere, and its limits are those in the code."""

import math
import re

from support import ROOT

MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [ROOT / "README.md", *MANUAL, *sorted(ROOT.glob("plugins/*/README.md"))]

# What a number may have been multiplied by in the code.
UNITS = {
    "KiB": [1 << 10],
    "MiB": [1 << 20, 1],
    "GiB": [1 << 30, 1],
    "s": [1, 1000],
    "minutes": [60, 60_000],
    "hour": [3600],
    "day": [86400],
    "days": [86400, 1],
}
NUMBER = r"\b\d+(?:\.0)?(?:ull|L)?\b"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """(file, anchor) for each link that stays in the project."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_resolve():
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {target for target, _ in links(ROOT / "README.md")} == set()


def constants(path):
    """The value of each number in a source file, with what it is multiplied or shifted by."""
    code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
    for factors, shift in re.findall(rf"({NUMBER}(?: \* {NUMBER})*)(?: << (\d+))?", code):
        numbers = [int(re.match(r"\d+", factor)[0]) for factor in factors.split(" * ")]
        yield math.prod(numbers) << int(shift or 0)


def limits():
    """(row, files) for each row of a table whose last column is "Set in FOLDER"."""
    page = (ROOT / "docs" / "figures.md").read_text()
    for folder, rows in re.findall(r"Set in `(.*)` \|\n.*\n((?:\|.*\n)+)", page):
        for stated, names in re.findall(r"^\| .* \| (.*) \| (.*) \|$", rows, re.M):
            yield stated, [ROOT / folder / name for name in re.findall("`(.*?)`", names)]


def test_the_limits_are_in_the_code():
    rows = list(limits())
    wrong = []
    for stated, files in rows:
        known = {value for path in files for value in constants(path)}

        for number, unit in re.findall(r"(\d[\d,]*)(?: (\w+))?", stated):
            if not known & {int(number.replace(",", "")) * by for by in UNITS.get(unit, [1])}:
                wrong.append(f"{number} {unit} is not in {files[0].name}")
    assert len(rows) > 100 and wrong == []

"""Scores recall's Suspects on the public bugs from 2024 on, with a memory of the earlier ones."""

import gzip
import json
import re

CUT = "2024-01-01"
SERVICES = re.compile(
    r"(lib|arch|include|kernel/locking)/|mm/(k[am]san/|kfence/|kmemleak|sl[aou]b|page_alloc|util)"
)


def read_bugs(shared):
    with gzip.open(shared / "data/bugs.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def later_bugs(shared):
    return [bug for bug in read_bugs(shared) if (bug["first_crash_date"] or "") >= CUT]


def fixed_files(bug):
    return set(re.findall(r"(?m)^(?:\+\+\+|---) [^/\s]+/(\S+)", bug["final_patch_diff"]))


def stack_order(bug):
    """The baseline: the report's files as they come, less sanitizers, locks and allocators."""
    files = re.findall(
        r"(?m)\w \.?/?([\w/.+-]+\.[chS]):\d+(?: \[inline\])?\s*$", bug["crash_report"]
    )
    return [file for file in dict.fromkeys(files) if not SERVICES.match(file)]


def recall(kflow, bugs, **arguments):
    calls = [{"CrashReport": bug["crash_report"], "Before": CUT, **arguments} for bug in bugs]
    return kflow.tools("recall", calls, timeout=600)


def files_of(answers):
    return [[suspect["File"] for suspect in answer["Suspects"]] for answer in answers]


def score(title, bugs, orders):
    """Prints and returns the shares that have a file of the fix first, and among the first five."""

    def shares(pairs):
        found = [[bool(fixed_files(b) & {*order[:n]}) for b, order in pairs] for n in (1, 5, 10)]
        return [sum(each) / len(pairs) for each in found]

    pairs = list(zip(bugs, orders, strict=True))
    parts = {
        "all": pairs,
        "outside the stack": [p for p in pairs if not fixed_files(p[0]) & {*stack_order(p[0])}],
        "nowhere in the report": [
            p for p in pairs if not any(f in p[0]["crash_report"] for f in fixed_files(p[0]))
        ],
    }
    for name, part in parts.items():
        first, five, ten = shares(part)
        print(f"{title}, {name} ({len(part)}): first {first:.1%}, five {five:.1%}, ten {ten:.1%}")
    return shares(pairs)[:2]

"""Applying a patch takes near-linear time, also where every hunk is far from its line."""

import resource

import pytest


def cpu_seconds(action):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def far_hunks(count):
    lines = "".join(f"line {n}\n" for n in range(count * 10))
    hunks = (
        f"@@ -2,3 +2,3 @@\n line {n}\n-line {n + 1}\n+changed\n line {n + 2}\n"
        for n in range(5, count * 10, 10)
    )
    return {"f": lines}, "--- a/f\n+++ b/f\n" + "".join(hunks)


def many_files(count):
    names = [f"d{n % 100}/f{n}" for n in range(count)]
    diffs = (f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old\n+new\n" for name in names)
    return dict.fromkeys(names, "old\n"), "".join(diffs)


@pytest.mark.parametrize("make", [far_hunks, many_files])
def test_ten_times_the_patch(kflow, repo, tmp_path, make):
    patch = tmp_path / "patch"
    seconds = []
    for count in (500, 5000):
        files, text = make(count)
        repo.commit(files | {"small": "x\n"})
        patch.write_text(text)
        args = ("tool", "read-file", "--src", repo, "--patch", patch, '{"File": "small"}')
        ours = cpu_seconds(lambda args=args: kflow(*args))
        gits = cpu_seconds(lambda: repo.git("apply", "--check", "--unidiff-zero", patch))
        print(f"\n{make.__name__}({count}): {ours:.3f} s; git apply --check: {gits:.3f} s")
        seconds.append(ours)
    assert seconds[1] < 12 * seconds[0]

"""read-file, codesearch-dir-index and read-patch-diff."""


def read(kflow, repo, *calls):
    answers = kflow.tools("read-file", calls, "--src", repo)
    return [answer.get("Contents", answer.get("error")) for answer in answers]


def numbered(numbers):
    return "".join(f"{number:4}:\tline {number}\n" for number in numbers)


def test_read_file_ranges(kflow, repo):
    repo.commit({"f": "".join(f"line {number}\n" for number in range(1, 10002)), "empty": ""})
    ranges = [(7, 2), (0, 1), (1, 5000), (9999, 9), (10002, 1), (2**63 - 1, 2**63 - 1), (1, 0)]
    calls = [{"File": "f", "FirstLine": first, "LineCount": count} for first, count in ranges]
    assert read(kflow, repo, *calls, {"File": "./f"}, {"File": "empty"}) == [
        numbered([7, 8]),
        numbered([1]),
        numbered(range(1, 101)),
        numbered([9999, 10000, 10001]),
        "f ends at line 10001",
        "f ends at line 10001",
        "LineCount must be at least 1",
        numbered(range(1, 101)),
        "",
    ]


def test_read_file_takes_any_bytes(kflow, repo):
    files = {
        "latin": b"caf\xe9\r\nno newline",
        "binary": b"\x7fELF\0\0",
        "wide": ("x" + "\u20ac" * 1_000_000 + "\nnext\n").encode(),
    }
    repo.commit(files)
    latin, binary, wide = read(kflow, repo, *({"File": name} for name in files))
    assert latin == "   1:\tcaf\ufffd\r\n   2:\tno newline\n"
    assert binary == "binary is a binary file of 6 bytes"
    assert wide == "   1:\tx" + "\u20ac" * 1333 + "... (2996001 more bytes)\n   2:\tnext\n"


def test_no_path_leads_out_of_the_workspace(kflow, repo, tmp_path):
    (tmp_path / "secret").write_text("mine\n")
    for name, target in {"up": "../secret", "far": tmp_path, "near": "sub/f"}.items():
        (repo.path / name).symlink_to(target)
    repo.commit({"sub/f": "line 1\n"})
    repo.write({"untracked": "mine\n"})

    paths = ["../secret", f"{tmp_path}/secret", "up", "far/secret", ".git/config", "untracked"]
    answers = kflow.tools("read-file", [{"File": path} for path in paths], "--src", repo)
    folders = [{"Dir": path} for path in ("..", "far", ".git", "/", "sub/f", "missing")]
    answers += kflow.tools("codesearch-dir-index", folders, "--src", repo)
    assert [answer for answer in answers if list(answer) != ["error"]] == []
    assert read(kflow, repo, {"File": "near"}) == [numbered([1])]


def test_dir_index(kflow, repo):
    repo.commit({"Makefile": "", "net/core/dev.c": "", "net/socket.c": "", "net/caf\udce9": ""})
    top = {"Subdirs": ["net"], "Files": ["Makefile"]}
    net = {"Subdirs": ["core"], "Files": ["caf\ufffd", "socket.c"]}
    calls = [{"Dir": path} for path in ("", ".", "net", "net/")]
    assert kflow.tools("codesearch-dir-index", calls, "--src", repo) == [top, top, net, net]


def test_read_patch_diff_is_what_git_show_prints(kflow, repo):
    repo.commit({"f.c": b"one\n"})
    repo.commit({"f.c": b"caf\xe9\n"}, "Change it\n\nFor a reason.")
    shown = repo.git("show").replace("\udce9", "\ufffd")
    assert kflow.tool("read-patch-diff", {}, "--src", repo) == {"PatchDiff": shown}

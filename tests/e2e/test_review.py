"""review on a small tree. The models are scripted, which proves only the machinery."""

import pytest
from support import lives
from support.models import StandIn, Status
from support.reviews import CLOSES, FILE, LOCKED, SIGN_OFF, STABLE, TO, Tree, point, says


@pytest.fixture
def tree(repo):
    return Tree(repo)


@pytest.fixture
def fix(tree):
    return tree.diff({FILE: LOCKED})


def test_each_planted_fault_is_found_alone(kflow, tree, fix):
    clean = tree.mail(fix)
    without_fixes = clean.replace(tree.fixes, "")
    v2 = clean.replace("PATCH net", "PATCH net v2")

    def untagged(title, text="Text."):
        return tree.mail(fix, prefix="PATCH net-next", title=title, text=text, tags=SIGN_OFF)

    def below(mail, notes):
        return mail.replace("\n---\n", f"\n---\n{notes}\n")

    cover = lives.mail(
        "c", 1, lives.AUTHOR, "[PATCH net v2 0/1] x", "Changes since the previous version:\n- lock"
    )
    link = CLOSES.replace("Closes", "Link")
    formatting = "demo: fix use-after-free when formatting the name"
    cases = [
        ("", clean),
        ("", "\ufeff\n" + clean.replace("\n", "\r\n")),
        ("", below(v2, "v2: take the lock earlier")),
        ("", below(v2.replace("It may", "Since v5.10, it may"), "v2: reword")),
        ("", lives.mbox([cover, clean.replace("PATCH net", "PATCH net v2 1/1")])),
        ("", untagged("demo: add support for fixed-size cookies")),
        ("", untagged("demo: add a blank line", "Quiet:\n\nWARNING: Missing a blank line")),
        ("", clean.replace("freed.", "freed, which this\nfixes: the leak, and the race.")),
        ("", clean.replace(CLOSES, link)),
        ("", clean.replace(CLOSES, "Link: https://lore.kernel.org/r/report@example.org\n")),
        ("", clean.replace(SIGN_OFF, SIGN_OFF + f"Signed-off-by: {lives.MAINTAINER}\n")),
        ("", tree.mail(fix, prefix="PATCH net-next", title="demo: fix a typo", tags=SIGN_OFF)),
        ("fixes", without_fixes),
        ("fixes", untagged(formatting).replace("-next", "").replace(SIGN_OFF, STABLE + SIGN_OFF)),
        ("fixes", clean.replace(tree.fixes, "fixes: the first commit\n")),
        ("fixes", clean.replace(tree.base[:12], tree.base[:7])),
        ("fixes", clean.replace('("demo: add', '("demo:\n add')),
        ("fixes", clean.replace("demo: add reading", "demo: something else")),
        ("reported-by", clean.replace(lives.tag(), "")),
        ("reported-by", clean.replace(lives.tag(), "Reported-by: syzbot\n")),
        ("closes", clean.replace(CLOSES, "")),
        ("closes", clean.replace(CLOSES, "Closes: #12\n")),
        ("closes", clean.replace(f"extid={lives.BUG}", "extid=" + "f" * 20)),
        ("closes", clean.replace(CLOSES, "Link: https://example.org/rfc\n")),
        ("closes", clean.replace(CLOSES, link.replace(lives.BUG, "f" * 20))),
        ("stable", clean.replace(STABLE, "")),
        ("stable", clean.replace(STABLE, "").replace(lives.TITLE, "demo: mend the formatting")),
        ("stable", clean.replace("stable@vger.kernel.org", "stable@example.org")),
        ("sign-off", clean.replace(SIGN_OFF, "")),
        ("sign-off", clean.replace(SIGN_OFF, f"Signed-off-by: {lives.MAINTAINER}\n")),
        ("description", clean.replace("It may be freed.", "")),
        ("tree", clean.replace("PATCH net", "PATCH")),
        ("tree", clean.replace("PATCH net", "PATCH net-next")),
        ("changelog", v2),
        ("changelog", below(v2, " create mode 100644 arch/arm/mm/cache-v7.S")),
        ("changelog", v2.replace("freed.\n", "freed.\n\nChanges in v2:\n- lock\n")),
        ("maintainers", clean.replace(TO, "demo@lists.example.org")),
    ]
    known = {"Maintainers": [lives.MAINTAINER], "Lists": ["demo@lists.example.org"]}
    calls = [{"Mail": mail} | known for _, mail in cases]
    answers = kflow.tools("review-checks", calls, "--src", tree.repo, "--sandbox", "jail")
    for (check, mail), answer in zip(cases, answers, strict=True):
        sources = [finding["Source"] for finding in answer["Findings"]]
        assert sources == ([f"check: {check}"] if check else []), mail


def test_checkpatch_is_heard_on_commits_in_prose_but_not_on_tags(kflow, tree, fix):
    lines = ["Broken by commit c466585.", f"commit {lives.HASH} upstream.", tree.fixes]
    calls = [
        {"Mail": tree.mail(fix), "Checkpatch": [f"ERROR:GIT_COMMIT_ID: Please\n#5: \n{line}\n"]}
        for line in lines
    ]
    assert [len(each["Findings"]) for each in kflow.tools("review-checks", calls)] == [1, 0, 0]


def test_unnumbered_patches_are_all_read_and_a_copy_only_once(kflow, tree, fix):
    mails = [tree.mail(fix, f"m{n}", title=title) for n, title in enumerate(["b", "a", "b"])]
    series = kflow.tool("review-read", {"Mail": lives.mbox(mails)})["Series"]
    assert [each["Subject"] for each in series["Patches"]] == ["b", "a"]


def test_with_no_model_it_is_silent_until_the_report_names_another_bug(kflow, tree, fix, tmp_path):
    flags = tree.flags(tree.mail(fix))
    outputs = kflow.run("review", *flags)
    assert outputs["Points"] == [] and "checkpatch did not run" in outputs["Review"]

    (tmp_path / "report").write_text(lives.report(bug="f" * 20))
    [found] = kflow.run("review", *flags, "--crash-report", "report")["Points"]
    assert found["Category"] == "commit_message" and "syzbot+" + "f" * 20 in found["Text"]


def test_models_are_checked_against_the_tree_and_merged(kflow, tree, fix):
    later = LOCKED.replace("\treturn size;", "\tunlock(demo);\n\treturn size;")
    flags = tree.flags(
        tree.mail(fix, prefix="PATCH net 1/2"),
        tree.mail(
            tree.diff({FILE: "/* Demo. */\n" + later}), "two", "PATCH net 2/2", "demo: unlock"
        ),
    )
    first = says(
        point("Say why.", category="documentation"),
        point("The early return keeps the lock.", 8, Patch=1),
        point("The last return keeps the lock.", 11, Patch=1),
        point("Closing is racy.", 18),
        point("No such line.", 500),
        point("No such file.", 3, File="net/demo/none.c"),
    )
    second = says(point("Unbalanced when size is zero.", 9, File=f"b/{FILE}"))
    with (
        StandIn(first, model="one") as one,
        StandIn(second, model="two") as two,
        StandIn([Status(400, "No.")]) as broken,
    ):
        models = [one.spec, f"reviewer.2={two.spec}", f"reviewer.3={broken.spec}"]
        outputs = kflow.run("review", *flags, *(f"--model={spec}" for spec in models))

    assert len(one.requests) == 1 and "    5 +\tlock(demo);" in one.conversations[0].prompt
    assert [(each["Source"], each["Line"], each["Agreement"]) for each in outputs["Points"]] == [
        ("model: one, two", 9, 2),
        ("model: one", 0, 1),
    ]
    assert outputs["Points"][0]["Text"] == "The early return keeps the lock. Do better."
    assert [each["Reason"] for each in outputs["Dropped"]] == [
        "a later patch in the series mends it",
        "it is about code that the patch did not cause",
        "its line is not in the file",
        "its file is not in the tree",
    ]
    assert "2 of 2 models" in outputs["Review"] and "A model failed" in outputs["Review"]


def test_faults_make_room_for_models_and_none_is_lost(kflow, tree, fix):
    mail = tree.mail(fix, prefix="PATCH v2", tags=lives.tag())
    findings = kflow.tool("review-checks", {"Mail": mail})["Findings"]
    reviews = [{"Model": "m", "Points": [point(f"Thought {n}.") for n in range(7)]}]
    merged = kflow.tool("review-merge", {"Mail": mail, "Findings": findings, "Reviews": reviews})
    assert len(findings) == 6 and len(merged["Points"]) == 6 and len(merged["Dropped"]) == 2
    assert all(each["Text"] in merged["Points"][0]["Text"] for each in findings)


def test_the_message_is_cut_before_any_hunk(kflow, tree):
    longer = LOCKED.replace("demo->reads = 0;", "demo->reads = -1;") + "/* Last. */\n" * 40
    text = "Opening.\n" + "a line of a log\n" * 20000 + "Ending."
    mail = tree.mail(tree.diff({FILE: longer}), text=text, tags="")
    sizes = (100000, 2000, 600)
    wide, narrow, tiny = kflow.tools(
        "review-listing", [{"Mail": mail, "PatchBytes": n} for n in sizes]
    )
    for each in (wide, narrow):
        assert not each["IsCut"] and each["Listing"].count("/* Last. */") == 40
        assert "Opening." in each["Listing"] and "Ending." in each["Listing"]
    assert len(narrow["Listing"]) <= 2000
    assert tiny["IsCut"] and "lock(demo)" in tiny["Listing"] and "Opening." not in tiny["Listing"]


def test_a_branch_is_read_commit_by_commit(kflow, tree):
    tree.repo.commit({FILE: LOCKED}, "demo: fix a race\n\nIt races.")
    tree.repo.commit({"README": "x\n"}, "Add a README")
    series = kflow.tool("review-read", {}, "--src", tree.repo, "--rev", "HEAD~2..HEAD")["Series"]
    first, second = series["Patches"]
    assert (first["Subject"], first["Message"]) == ("demo: fix a race", "It races.")
    assert second["Diff"] == tree.repo.git("diff", "HEAD~")


def test_past_reviews_come_from_like_patches_and_never_from_its_own(kflow, tmp_path):
    def story(number, title, line, remark):
        name, bug = f"p{number}", f"{number:020x}"
        patch = lives.patch(name, number, title=title, bug=bug, change=lives.diff(line))
        return [
            patch,
            lives.reply(f"r{number}", number + 1, name, remark, subject=f"[PATCH] {title}"),
        ]

    (tmp_path / "mbox").write_text(
        lives.mbox(
            story(
                1,
                "disk: take the mutex",
                "mutex_lock(disk);",
                "This deadlocks with the probe path.",
            )
            + story(
                2, "tape: free the buffer", "kfree(buffer);", "That is a double free of the buffer."
            )
            + story(
                3, "demo: take the mutex", "mutex_lock(demo);", "Is this not a fast path for us?"
            )
        )
    )
    lives.ingest(kflow, tmp_path / "mbox")
    own = {"MessageId": "p3@example.org"}
    found, early, hidden = kflow.tools(
        "review-categories", [own, own | {"Before": "2024-01-02"}, own | {"Exclude": [f"{1:020x}"]}]
    )
    assert found["Categories"] == ["race_condition", "memory_safety"]
    assert "This deadlocks with the probe path." in found["Precedents"][0]["Text"]
    assert "r1@example.org" in found["Precedents"][0]["Source"]
    assert early["Categories"] == [] and hidden["Categories"] == ["memory_safety"]

"""revise on a tree with a Kbuild of a few lines, a real compiler and git. The model is scripted."""

import json
import mailbox
import random

import pytest
from support import lives
from support.flows import write_flow
from support.models import Call, StandIn
from support.reviews import CODE, FILE, LOCKED, SIGN_OFF, Tree

KBUILD = {
    "Kconfig": "",
    "demo.h": "struct demo { int size, reads, total; };\n"
    "void lock(struct demo *), unlock(struct demo *);\n",
    "scripts/Makefile.build": "real-obj-y := net/demo/read.o\n",
    "Makefile": """\
include scripts/Makefile.build
olddefconfig prepare:
\t@touch $(O)/.config
%config:
\t@echo CONFIG_X86_64=y >$(O)/.config
%/no-such-object.o:
\t@true
%.o: %.c
\t@mkdir -p $(O)/$(@D)
\t$(CC) -Werror -include demo.h -MD -MF $(O)/$(@D)/.$(@F).cmd -c $< -o $(O)/$@
""",
}
REVIEWED = f"Reviewed-by: {lives.REVIEWER}"
TESTER = "Tester <tester@example.org>"


@pytest.fixture
def tree(repo):
    return Tree(repo, KBUILD)


def edit(old, new):
    return Call("codeeditor", SourceFile=FILE, CurrentCode=old, NewCode=new)


def apply(tree, mbox):
    """Returns the new commits."""
    tree.repo.git("reset", "-q", "--hard", tree.base)
    tree.repo.git("am", stdin=mbox)
    return tree.repo.git("rev-list", "--reverse", f"{tree.base}..").split()


def test_a_thread_becomes_the_next_version(kflow, tree, tmp_path):
    flags = tree.flags(
        tree.mail(tree.diff({FILE: LOCKED})),
        lives.reply("r1", 2, "v1", f"Who unlocks it?\n\n{REVIEWED}\nAcked-by: {lives.MAINTAINER}"),
        lives.reply("r2", 2, "v1", f"Tested-by: {TESTER}", sender=TESTER),
    )
    coded = Call("set-results", Subject="demo: unlock", Explanation="Unlock it.")
    written = {
        "Changes": ["Unlock before returning"],
        "Messages": [{"Patch": 1, "Body": "Better."}],
    }
    script = [
        Call("set-results", EditCode=True, Plan="1: unlock."),
        edit("\treturn size;", "\tunlock(demo)\n\treturn size;"),
        coded,
        edit("\tunlock(demo)", "\tunlock(demo);"),
        coded,
        Call("set-results", Answers=[], **written),
        Call("set-results", Answers=[{"Comment": 1, "Text": "Nobody did."}], **written),
    ]
    with StandIn(script) as model:
        outputs = kflow.run("revise", *flags, "--model", model.spec)
    assert "Who unlocks it?" in model.conversations[0].prompt
    assert "error" in model.conversations[3].prompt
    assert "Comment 1 has no answer" in model.conversations[6].answers[0]["error"]

    assert outputs["Compiled"] and outputs["Tags"] == [{"Patch": 1, "Tag": REVIEWED}]
    assert f"Subject: [PATCH net v2] {lives.TITLE}\n" in outputs["PatchMail"]
    assert "---\nChanges in v2:\n- Unlock before returning\n" in outputs["PatchMail"]
    assert "Drop the Tested-by" in outputs["Changelog"] and "v1@example.org" in outputs["Changelog"]
    assert any("Acked-by" in note and "not taken" in note for note in outputs["Notes"])

    (tmp_path / "v2").write_text(outputs["PatchMail"])
    assert (
        kflow.run("review", "--src", tree.repo, "--patch", "v2", "--sandbox=jail")["Points"] == []
    )
    apply(tree, outputs["PatchMail"])
    tags = tree.tags.replace(SIGN_OFF, f"{REVIEWED}\n{SIGN_OFF}")
    assert tree.repo.git("log", "-1", "--format=%b") == f"Better.\n\n{tags}\n"
    assert (
        "\tlock(demo);" in (code := tree.repo.git("show", f"HEAD:{FILE}"))
        and "unlock(demo);" in code
    )

    (tmp_path / "replies").write_text(outputs["Replies"])
    [reply] = mailbox.mbox(tmp_path / "replies")
    assert (reply["To"], reply["In-Reply-To"]) == (lives.REVIEWER, "<r1@example.org>")
    assert "> Who unlocks it?" in reply.get_payload() and "\nNobody did.\n" in reply.get_payload()


def test_a_branch_gets_its_tags_from_a_thread_without_asking_the_model(kflow, tree, tmp_path):
    first, second = LOCKED, LOCKED.replace("size = 0", "size = -1")
    cover = "Two fixes.\n\nChanges in v2:\n- Split it\n\nAuthor (2):\n  old\n"
    mails = [
        lives.mail("old", 0, lives.AUTHOR, "[PATCH] demo: one", "x\n---\n" + lives.diff()),
        lives.reply("stale", 0, "old", "Please split it.", subject="[PATCH] demo: one"),
        lives.mail("cover", 1, lives.AUTHOR, "[PATCH v2 0/2] demo: fixes", cover),
        tree.mail(tree.diff({FILE: first}), "a", "PATCH v2 1/2", "demo: one", below="cover"),
        tree.mail(tree.diff({FILE: second}), "b", "PATCH v2 2/2", "demo: two", below="cover"),
        lives.reply("r", 2, "cover", REVIEWED),
        lives.reply("t", 2, "cover b", f"Tested-by: {TESTER}", sender=TESTER),
    ]
    (tmp_path / "mbox").write_text(lives.mbox(mails).replace("\n", "\r\n"))
    tree.repo.commit({FILE: first}, "demo: one\n\nText.")
    tree.repo.commit({FILE: second}, "demo: two\n\nText.")
    with StandIn([]) as model:
        flags = ["--src", tree.repo, "--rev", "HEAD~2..", "--model", model.spec]
        outputs = kflow.run("revise", *flags, "--thread", "mbox")
        assert "--thread" in kflow("run", "revise", *flags, status=2).stderr
    assert [(each["Patch"], each["Tag"][:6]) for each in outputs["Tags"]] == [
        (1, "Review"),
        (2, "Review"),
        (2, "Tested"),
    ]
    assert "[PATCH v3 0/2] demo: fixes" in outputs["CoverLetter"]
    assert (
        outputs["CoverLetter"].count("Changes in v") == 2 and "  old" not in outputs["CoverLetter"]
    )
    assert len(apply(tree, outputs["PatchMail"])) == 2


def next_version(kflow, flags, **written):
    thread = kflow.tool("revise-thread", {}, *flags)
    return kflow.tool("revise-version", thread | written, *flags)


def test_words_about_tags_stay_in_answers_and_the_changelog(kflow, tree):
    flags = tree.flags(tree.mail(tree.diff({FILE: LOCKED})), lives.reply("r", 2, "v1", "Why so?"))
    changes = ["Fixes: tag now names the right commit", "Add Suggested-by: for Rita and lock"]
    answer = "I will add your Suggested-by: tag and lock."
    thread = kflow.tool("revise-thread", {}, *flags)
    arguments = {name: thread[name] for name in ("Series", "Comments")}
    arguments["Answers"] = [{"Comment": 1, "Text": f"{answer}\n{tree.fixes}"}]
    assert f"{answer}\n {tree.fixes}" in kflow.tool("revise-replies", arguments, *flags)["Replies"]
    changelog = next_version(kflow, flags, Changes=changes)["Changelog"]
    assert all(f"- {each}\n" in changelog for each in changes)


@pytest.mark.parametrize(
    ("old", "stays"),
    [
        ('Fixes: 1111111 ("short,\n and wrapped")', False),
        ('Fixes: 111111111111 ("another subject")', False),
        ("Fixes: 111111111111 (right)", False),
        ('Fixes: 222222222222 ("another commit")', True),
    ],
)
def test_a_reviewers_fixes_tag_corrects_the_old_or_gets_a_note(kflow, tree, old, stays):
    right, text = 'Fixes: 111111111111 ("right")', "This also\nfixes: the leak."
    mail = tree.mail(tree.diff({FILE: LOCKED}), text=text, tags=f"{old}\n{SIGN_OFF}")
    outputs = next_version(kflow, tree.flags(mail, lives.reply("r", 2, "v1", right)))
    kept = f"{old}\n" if stays else ""
    assert f"{text}\n\n{right}\n{kept}{SIGN_OFF}" in outputs["PatchMail"]
    assert any("more than one Fixes" in note for note in outputs["Notes"]) == stays


def test_what_surrounds_a_series_is_carried_over_or_noted(kflow, tree):
    base, fixes = f"base-commit: {tree.base}\n", 'Fixes: 111111111111 ("right")'
    stat = f" {FILE} | 1 +\n 1 file changed, 1 insertion(+)\n\n"
    first, second = tree.diff({FILE: LOCKED}), tree.diff({"new": "x\n"})
    flags = tree.flags(
        lives.mail("c", 1, lives.AUTHOR, "[PATCH 0/2] demo: fixes", f"Two.\n\n{stat}{base}"),
        tree.mail(first, "a", "PATCH 1/2", below="c", notes=f"It needs my other series.\n\n{stat}"),
        tree.mail(second, "b", "PATCH 2/2", "demo: two", below="c", notes=stat),
        lives.reply("r", 2, "c", f"Why two?\n\n{fixes}"),
        lives.reply("t", 2, "c b", f"Tested-by: {TESTER}", sender=TESTER),
    )
    outputs = next_version(kflow, flags)
    assert outputs["CoverLetter"].endswith(f"\n\n{base}")
    assert "---\nIt needs my other series.\n\nv2: " in outputs["PatchMail"]
    assert f"Cc: {lives.REVIEWER},\n {TESTER}\n" in outputs["PatchMail"]
    unplaced, carried = outputs["Notes"]
    assert (
        fixes in unplaced and "Patch 1 " in carried and "file changed" not in outputs["PatchMail"]
    )
    assert len(apply(tree, outputs["PatchMail"])) == 2


FOLD = """
    inputs:
      Edits: {type: list, items: {type: object, fields: {File: string, Old: string, New: string}}}
    outputs: [PatchMail]
    steps:
      - foreach: Edits
        steps:
          - action: codeeditor
            with:
              SourceFile: "{{Item.File}}"
              CurrentCode: "{{Item.Old}}"
              NewCode: "{{Item.New}}"
      - action: revise-version
"""


def fold(kflow, tree, versions, edits):
    count = len(versions)
    mails = [
        tree.mail(tree.diff(files), f"p{n}", f"PATCH {n}/{count}", f"demo: step {n}")
        for n, files in enumerate(versions, 1)
    ]
    wanted = json.dumps([{"File": file, "Old": old, "New": new} for file, old, new in edits])
    outputs = kflow.run(write_flow(kflow, FOLD), *tree.flags(*mails), "--edits", wanted)
    return apply(tree, outputs["PatchMail"])


def test_each_edit_goes_into_the_patch_that_it_belongs_to(kflow, tree):
    moved, closed = "net/demo/moved.c", LOCKED.replace("size = 0", "size = -1")
    versions = [{FILE: LOCKED}, {FILE: None, moved: closed}, {"extra": "x\n"}, {"new": "a\nb\n"}]
    edits = [
        (moved, "\tlock(demo);", "\tlock_bh(demo);"),
        (moved, "\tdemo->size = -1;", "\tdemo->size = -2;"),
        ("new", "b", "c"),
        ("scripts/Makefile.build", "real-obj-y := net/demo/read.o", "real-obj-y :="),
    ]
    one, two, _, four = fold(kflow, tree, versions, edits)
    first = CODE.replace("\tsize = demo", "\tlock_bh(demo);\n\tsize = demo")
    assert tree.repo.git("show", f"{one}:{FILE}") == first
    assert tree.repo.git("show", f"{one}:scripts/Makefile.build") == "real-obj-y :=\n"
    assert tree.repo.git("show", f"{two}:{moved}") == first.replace("size = 0", "size = -2")
    assert tree.repo.git("show", f"{four}:new") == "a\nc\n"


@pytest.mark.parametrize("seed", range(4))
def test_a_folded_series_ends_where_the_edits_did(kflow, repo, seed):
    chance, lines = random.Random(seed), [f"base {n};\n" for n in range(30)]
    tree, versions = Tree(repo, {"file": "".join(lines)}), []
    for step in range(4):
        for place in range(3):
            at = chance.randrange(len(lines))
            lines[at : at + chance.randrange(3)] = [
                f"step {step} {place} {n};\n" for n in range(place)
            ]
        versions.append({"file": "".join(lines)})
    edits = [
        ("file", old, chance.choice(["", old]) + f"edit {old[::-1].strip()}\n")
        for old in chance.sample(lines, 8)
    ]
    fold(kflow, tree, versions, edits)
    for _, old, new in edits:
        lines[lines.index(old)] = new
    assert repo.git("show", "HEAD:file") == "".join(lines)


def test_the_base_after_a_diff_is_carried_over(kflow, tree):
    base = f"\nbase-commit: {tree.base}\n"
    flags = tree.flags(tree.mail(tree.diff({FILE: LOCKED}) + base))
    outputs = kflow.run(write_flow(kflow, FOLD), *flags, "--edits", "[]")
    assert outputs["PatchMail"].count(base) == 1

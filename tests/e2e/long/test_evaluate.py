"""evaluate with scripted models, which proves the arithmetic and no model's worth."""

import json

import pytest
from support import lives
from support.browser import chromium, watched_page
from support.models import Call, QuotaSpent, StandIn, by_step
from support.reviews import FILE, LOCKED, Tree, point, says

RACES = "This races with close."


@pytest.fixture
def tree(repo):
    return Tree(repo)


def flags(kflow, tree, lines):
    (kflow.cwd / "cases").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)))
    site = ["--src", tree.repo, "--sandbox", "jail"]
    return [*site, "--flow", "review", "--since", "2024-01-01", "--cases", "cases"]


def values(done, measure):
    return [row["Value"] for row in done["Figures"]["Measures"][measure]]


def judge(conversation):
    """It prefers the entry about the race, and gets its first answer wrong."""
    is_first = "lock" in conversation.prompt.partition('<entry number="1">')[2].split("</entry>")[0]
    ranking = [1, 1] if not conversation.step else [1, 2] if is_first else [2, 1]
    return Call("set-results", Reasons="x", Ranking=ranking)


def test_two_models_review_the_later_bugs(kflow, tree):
    mail = tree.mail(tree.diff({FILE: LOCKED}))
    fix = tree.repo.commit({}, "The secret fix")
    case = {"Id": "<b>one</b>", "Rev": fix + "^", "Patch": mail, "Reviews": RACES}
    lines = [
        case,
        case | {"Id": "two", "Reviews": f"{RACES} It is too slow for the hot path."},
        case | {"Id": "early", "Date": "2023-12-31"},
        case | {"Id": "elsewhere", "Rev": "f" * 40},
    ]
    peek = Call("git-show", Commit=fix)
    with (
        StandIn(by_step([peek, *says(point("It races: take the lock.", 5))]), model="good") as good,
        StandIn(by_step(says(point("Odd name.", 5, "style_convention"))), model="bad") as bad,
        StandIn(judge) as ranker,
    ):
        roles = {"core": good, "core.2": bad, "judge": ranker, "embed": ranker, "reviewer.2": good}
        models = [f"--model={role}={model.spec}" for role, model in roles.items()]
        done = kflow.run("evaluate", *flags(kflow, tree, lines), *models)

    assert "error" in good.conversations[1].answers[0]
    for talk in good.conversations + bad.conversations:
        assert "secret fix" not in str(talk) and RACES not in str(talk)
    assert not any("good" in talk.prompt or "core" in talk.prompt for talk in ranker.conversations)

    first, second = done["Figures"]["Measures"]["F1"]
    assert (first["Model"], second["Model"], first["Bugs"]) == ("core: good", "core.2: bad", 2)
    assert (first["Low"], first["Value"], first["High"]) == pytest.approx((2 / 3, 0.8, 1))
    assert values(done, "Precision") == [1, 0] and values(done, "Coverage") == [75, 0]
    assert values(done, "Recall") == pytest.approx([2 / 3, 0])
    assert values(done, "Rank") == [1, 2] and values(done, "FixRate") == []
    for measure in "Similarity", "Tokens":
        assert values(done, measure)[0] > values(done, measure)[1]
    assert "Left out for lack of their commit: 1" in done["Tables"]
    assert "early" not in done["Tables"]

    (kflow.cwd / "page.html").write_text(done["Html"])
    with chromium() as browser, watched_page(browser) as page:
        page.goto((kflow.cwd / "page.html").as_uri())
        assert page.locator("td", has_text="<b>one</b>").count() == 2


def test_bugs_come_from_the_memory(kflow, tree):
    mail = tree.mail(diff := tree.diff({FILE: LOCKED}))
    record = {
        "bug_id": lives.BUG,
        "first_crash_date": "2024-01-01T00:00:00Z",
        "crash_report": lives.CRASH,
        "fix_commit_hash": tree.repo.commit({}),
        "fix_commit_message": lives.TITLE,
        "final_patch_diff": diff,
    }
    (kflow.cwd / "bugs.jsonl").write_text(json.dumps(record))
    (kflow.cwd / "list.mbox").write_text(lives.mbox([mail, lives.reply("r", 2, "v1", RACES)]))
    lives.ingest(kflow, "bugs.jsonl", "list.mbox")
    with StandIn(says(point("It races.", 5))) as model:
        done = kflow.run("evaluate", *flags(kflow, tree, [])[:-2], "--model", model.spec)
    assert values(done, "Recall") == [1] and RACES not in str(model.conversations)
    assert "Similarity is missing" in done["Tables"] and values(done, "Rank") == []
    kflow("replay", "last")
    assert kflow.tool("evaluate-case", {"Key": {"Id": lives.BUG}})["PatchIsFix"]


def test_a_resumed_trial_stays_at_its_commit(kflow, tree):
    mail = tree.mail(tree.diff({FILE: LOCKED}))
    case = {"Id": "a", "Rev": tree.repo.commit({}) + "^", "Patch": mail}
    with StandIn([QuotaSpent(), Call("read-file", File=FILE), *says()]) as model:
        kflow("run", "evaluate", *flags(kflow, tree, [case]), "--model", model.spec, status=3)
        kflow("resume", "last")
    assert "lock(demo)" not in model.conversations[-1].answers[0]["Contents"]


def test_rates_have_wilsons_interval_and_equal_answers_share_a_rank(kflow):
    def result(verdict):
        scores = [{"Role": role, "Verdict": verdict, "Entry": 1} for role in ("core", "core.2")]
        scores.append({"Role": "core.3", "Error": "It failed.", "Entry": 0})
        return {"Flow": "repair", "HasRepro": True, "Scores": scores, "Ranking": [2, 1]}

    results = [*map(result, ["fixed"] * 5 + ["still-crashes", "not-reproduced"])]
    done = kflow.tool("evaluate-report", {"Flow": "repair", "Since": "x", "Results": results})
    row = done["Figures"]["Measures"]["FixRate"][0]
    assert [row[key] for key in ("Bugs", "Value", "Low", "High")] == pytest.approx(
        [6, 83.33, 43.65, 96.99], abs=0.01
    )
    assert values(done, "FixRate")[2] == 0 and values(done, "Rank") == [1.5, 1.5, 3]


@pytest.mark.parametrize(
    "line, advice",
    [
        ([], "not a JSON object"),
        ({"Id": "a", "Patch": "p"}, "lacks Rev"),
        ({"id": "a"}, "no field 'id'"),
        ({"Id": "a", "Patch": "p", "Rev": "f" * 40}, "lacks the commit"),
    ],
)
def test_bad_cases(kflow, tree, line, advice):
    with StandIn([]) as model:
        done = kflow(
            "run", "evaluate", *flags(kflow, tree, [line]), "--model", model.spec, status=2
        )
    assert advice in done.stderr

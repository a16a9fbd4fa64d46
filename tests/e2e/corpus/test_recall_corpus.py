"""recall on the public bugs. Run with -s for the figures."""

from support.suspects import files_of, later_bugs, recall, score, stack_order


def test_suspects_of_later_bugs(kflow, shared):
    bugs = later_bugs(shared)
    stack = score("stack order", bugs, [stack_order(bug) for bug in bugs])
    alone = score("empty memory", bugs, files_of(recall(kflow, bugs)))

    kflow.run("ingest", "--sources", shared / "data/bugs.jsonl.gz")
    answers = recall(kflow, bugs)
    first, five = score("recall", bugs, files_of(answers))
    # This guards what is reached. The aim for the first five is 82%; see docs/figures.md.
    assert first >= 0.58 and five >= 0.81
    assert stack[0] < alone[0] and alone[1] < five

    cited = {each["Id"] for answer in answers for each in answer["Similar"]}
    fixes = {each["FixTitle"] for answer in answers for each in answer["Similar"]}
    assert cited and not cited & {bug["bug_id"] for bug in bugs}
    assert not fixes & {bug["fix_commit_message"] for bug in bugs}

"""The cached table of definitions, on a tree that is just large enough to get one."""

import json
import random

TOOL = "codesearch-definition-source"


def functions_in(folder, count):
    return {f"{folder}/{n % 7}/{n}.c": f"int {folder}_{n}(void) {{ }}\n" for n in range(count)}


def tables(kflow):
    return sorted((kflow.home / "cache").glob("**/definitions/*"))


def test_a_table_serves_other_commits_and_survives_damage(kflow, repo):
    def files_of(*names, rev="HEAD"):
        answers = kflow.tools(TOOL, [{"Name": name} for name in names], "--src", repo, "--rev", rev)
        return [answer.get("SourceFile") for answer in answers]

    old = repo.commit(functions_in("a", 310))
    assert files_of("a_8") == ["a/1/8.c"] and len(tables(kflow)) == 1
    repo.commit({"a/1/8.c": None, "a/2/9.c": "int a_8(void) { }\n"})
    assert (
        files_of("a_8", "a_9", "a_10") == ["a/2/9.c", None, "a/3/10.c"] and len(tables(kflow)) == 1
    )
    repo.commit(functions_in("b", 310))
    assert files_of("a_8", "a_10", "b_1") == ["a/2/9.c", "a/3/10.c", "b/1/1.c"]
    assert files_of("a_8", "b_1", rev=old) == ["a/1/8.c", None] and len(tables(kflow)) == 2

    sound, chance = tables(kflow)[-1].read_bytes(), random.Random(1)
    names = [f"b_{n}" for n in range(0, 310, 10)]
    for at in [0, 20, *chance.sample(range(len(sound) - 4000), 3)]:
        tables(kflow)[-1].write_bytes(sound[:at] + chance.randbytes(4000) + sound[at + 4000 :])
        assert files_of(*names) == [f"b/{n % 7}/{n}.c" for n in range(0, 310, 10)], at


def test_runs_side_by_side_make_one_table_and_clear_what_a_killed_one_left(kflow, repo):
    repo.commit(functions_in("a", 310))
    folder = kflow.home / "cache" / "shared" / "definitions"
    folder.mkdir(parents=True)
    (folder / "1.v2.PARTLY").write_text("kflow names 2")
    runs = [kflow.start("tool", TOOL, "--src", repo, '{"Name": "a_8"}') for _ in range(6)]
    assert {json.loads(run.communicate()[0])["SourceFile"] for run in runs} == {"a/1/8.c"}
    assert [table.suffix for table in tables(kflow)] == [".v2"]

"""grepper beside real git."""

import os
import random

import pytest
from support.grep import agrees_with_git
from support.repo import Repo

C_SOURCE = """\
#include <linux/kernel.h>

static int count_all(struct item *items, int n)
{
\tint total = 0;

\tfor (; n > 0; n--)
\t\ttotal += items[n].size * 2;
out:
\tif (total == 42) /* d7 */
\t\treturn -EINVAL;
\treturn total;
}
$dollar

::scoped(void)
{
\tabab abba a-b a]b a\\b a{2} (a) a|b a.b ^a$
}
"""

FILES = {
    ".gitattributes": "[attr]opaque -diff\n*.c diff=cpp\n*.dts\tdiff=dts\r\n*.rs diff=rust\n"
    "*.py diff=python\n*.dat binary\n/text/**/*.raw diff\n*.blob opaque\n# *.txt binary\n",
    "a.c": C_SOURCE,
    "a/b.c": C_SOURCE.replace("\n", "\r\n"),
    "a/plain/.gitattributes": "*.c !diff\n",
    "a/plain/c.c": C_SOURCE,
    "a-b/unended.txt": "total\nab\n\n\nlast line, total",
    "board.dts": "/ {\n\tnode@1 {\n\t\tsize = <1>;\n\t\tab;\n\t\ttotal = <2>;\n\t};\n};\n",
    "lib.rs": "pub(crate) unsafe fn f() {\n  fn g();\n  1;\n  2;\n  total\n}\n",
    "tool.py": "class A:\n    async def f():\n        x\n        y\n        return total\n",
    "empty": "",
    "newline": "\n",
    "text/deep/nul.raw": b"total\0ab\nmore\n",
    "text/latin1.txt": b"caf\xe9 total\na\xffb\n",
    "text/utf8.txt": "Jörg a€b total\nÉé ab 漢字\n",
    'text/odd "näme".txt': "total ab\n",
    "text/wide.txt": "x" * 9000 + " total\n" + "é" * 200 + " total\n",
    "z/image.bin": b"\0\1total\n",
    "z/table.dat": "total\n",
    "z/thing.blob": "total\n",
}

EXPRESSIONS = r"""
total ^total total$ ^$ ^ $ . x* \<a a\> \ba\b \Ba \d \d+ [\d] [\w] \t \n \w+\( \W\w \s\S \S\s*$
[[:digit:]]+ [[:upper:]]{2,} [^[:alnum:][:space:]] [[:punct:]]{3} [[:blank:]]if [[:cntrl:]]$
[]] [^]a] [a-] [--/] [a\]b [[.-.]] [[=a=]]b a{2} a\{2\} b{,1}a b{2,}a a{,} a+? a*+b ab?? (ab){2}
(a|b)\1 (a)(b)\2\1 () (|a)b a||zz a) \(a\) a\|b a\.b \^a\$ a^ $a (^|\s)ab(\s|$) } J.rg a.b caf.
[äö] [^a-z]rg \w字 é+\s x{300} ; ;$ nothing_like_it
( [ [a a{ a{} a{2,1} a{1 a{99999} *a a|*b (+a) ^* \b+ \ \1 (a)|\1 [z-a] [a-c-e] [[:nope:]] (?i)a
[[:alpha:]-z] [[.ab.]] {1}
"""

PREFIXES = """
a a/ a.c a.c/ ./a a/../a-b a//plain a/pl . *.c a/*.c */c.c ?.c [ab].c text/*.txt a* missing
:!a :^*.c :(exclude)text :/a :(glob)*.c :(glob)**/*.c :(glob)a/** :(icase)A/B.C :(literal)*.c link
"""

ATOMS = r"a b t o al \. . \w \W \s \S [ab] [^a] [a-t] [[:alpha:]] \d [\d] _ ; é \( 2"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("grepper"))
    os.symlink("a.c", repo.path / "link")
    os.symlink("total", repo.path / "dangling")
    repo.commit(FILES)
    return repo


def test_expressions_agree_with_git(kflow, tree):
    expressions = [*EXPRESSIONS.split(), "", "EINVAL\n(b)\\1"]
    agrees_with_git(kflow, tree, [{"Expression": text} for text in expressions])


def test_path_prefixes_agree_with_git(kflow, tree):
    calls = [{"Expression": "total", "PathPrefix": prefix} for prefix in PREFIXES.split()]
    agrees_with_git(kflow, tree, calls)


def random_expression(rng, depth=0):
    pieces = []
    for _ in range(rng.randint(1, 4)):
        if rng.random() < 0.15:
            pieces.append(rng.choice(["^", "$"] + ([] if depth else [r"\<", r"\>", r"\b"])))
        elif depth < 2 and rng.random() < 0.2:
            inside = "|".join(random_expression(rng, depth + 1) for _ in range(rng.randint(1, 3)))
            # glibc loses anchors when it copies a group to repeat it.
            repeats = [""] if "^" in inside or "$" in inside else ["", "*", "+", "?", "{2}"]
            pieces.append(f"({inside}){rng.choice(repeats)}")
        else:
            pieces.append(rng.choice(ATOMS.split()))
            pieces.append(rng.choice(["", "", "", "*", "+", "?", "{1,2}"]))
    return "".join(pieces)


def test_generated_expressions_agree_with_git(kflow, repo):
    rng = random.Random(int(os.environ.get("KFLOW_TEST_SEED", "1")))
    count = int(os.environ.get("KFLOW_TEST_ROUNDS", "150"))
    repo.commit({name: text for name, text in FILES.items() if "wide" not in name})
    agrees_with_git(kflow, repo, [{"Expression": random_expression(rng)} for _ in range(count)])


def expression_like(rng, text):
    """One that is likely to match TEXT, and to leave the index something to rule out."""
    pieces = []
    while text:
        size = rng.randint(1, 4)
        part, text = text[:size].replace("(", r"\("), text[size:]
        other = "".join(rng.choices("abc_é", k=rng.randint(0, 4)))
        pieces += rng.choices(
            [part, f"({part}|{other})", f"({part})+", f"({part}){{1,2}}", f"{part}({other})?"]
            + [f"({other})*{part}", f"[{part[-1]}b]+", f"{part}{{2}}", ".*", r"\w+", rf"\b{part}"],
            [12, 3, 1, 1, 2, 1, 1, 1, 1, 1, 1],
        )
    start, end = rng.choice(["", "", "^", "(^| )", "^^"]), rng.choice(["", "", "$", "( |$)"])
    return start + "".join(pieces) + end


def test_generated_expressions_with_literals_agree_with_git(kflow, repo):
    rng = random.Random(int(os.environ.get("KFLOW_TEST_SEED", "1")))
    count = int(os.environ.get("KFLOW_TEST_ROUNDS", "150"))
    lines = ["".join(rng.choices("aabbc_é( ", k=rng.randint(0, 12))) for _ in range(240)]
    repo.commit(
        {f"d{i % 5}/f{i}": "\n".join(lines[i::80]) + rng.choice(["\n", ""]) for i in range(80)}
    )
    expressions = [
        rng.choice("|\n").join(expression_like(rng, line) for line in rng.sample(lines, branches))
        for branches in rng.choices([1, 1, 1, 2, 3], k=count)
    ]
    agrees_with_git(kflow, repo, [{"Expression": text} for text in expressions])


def test_full_output_keeps_the_order_of_files(kflow, repo):
    repo.commit({f"d{i % 7}/f{i}.txt": f"head\nneedle {i}\n" for i in range(400)})
    agrees_with_git(kflow, repo, [{"Expression": "needle"}, {"Expression": "needle 3.*9"}])


def test_exactly_full_output_has_no_notice(kflow, repo):
    repo.commit({"f": "hit\n" * 500, "g": "bit\n" * 501})
    hits, bits = kflow.tools("grepper", [{"Expression": e} for e in ("hit", "bit")], "--src", repo)
    assert hits["Output"].endswith("f:500:hit\n")
    assert "g:500:bit\n\n[Output truncated" in bits["Output"]


def test_backtracking_does_not_hang_it(kflow, repo):
    repo.commit({"f": "a" * 60 + "! b\n" + "a" * 200_000 + "! b\naab\n"})
    calls = [{"Expression": text} for text in ("(a+)+b", "(a|aa)+a*a*b", r"^(a*)*(a*)*\2\1b")]
    nested, ambiguous, referring = kflow.tools("grepper", calls, "--src", repo)
    for answer in nested, ambiguous:
        assert [line for line in answer["Output"].split("\n") if "f:" in line] == ["f:3:aab"]
    assert "too costly" in referring["error"]


def test_mistakes_say_what_to_do(kflow, tree):
    cases = [
        ({"Expression": "kfree("}, r"write \("),
        ({"Expression": r"port\d"}, "write [0-9]"),
        ({"Expression": "(" * 101 + ")" * 101}, "nest"),
        ({"Expression": "((ab){999}){999}"}, "too complex"),
        ({"Expression": "a" * 9000}, "longer than"),
        ({"Expression": "a", "PathPrefix": "../x"}, "outside the tree"),
        ({"Expression": "a", "PathPrefix": "/x"}, "outside the tree"),
        ({"Expression": "a", "PathPrefix": "tex"}, "selects no file"),
        ({"Expression": "a", "PathPrefix": ":(attr:x)a"}, "unknown magic"),
    ]
    answers = kflow.tools("grepper", [call for call, _ in cases], "--src", tree)
    for (_, advice), answer in zip(cases, answers, strict=True):
        assert advice in answer["error"]


def test_it_sees_the_change(kflow, repo):
    repo.commit({"old.c": "needle\n", "kept.c": "hay\n"})
    repo.write({"old.c": None, "new.c": "needle\n"})
    answer = kflow.tool("grepper", {"Expression": "needle"}, "--src", repo, "--worktree")
    assert answer == {"Output": "new.c:1:needle\n"}

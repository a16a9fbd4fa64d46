"""grepper on the Linux tree, with its index, beside git."""

from support.grep import check_answers
from support.search import lend_linux_index

SEARCHES = [
    ("xive_provision_queue", "."),
    (r"l2tp_(tunnel|session)_register\>", "net"),
    (r"^(static )?int tcp_v[46]_rcv\(", "net/ipv*"),
    (r"struct sk_buff \*skb", "include"),
    (r"\w+_unless_zero\(&\w+->ref\)", "fs"),
    ("J.rg|Björn", "MAINTAINERS"),
    ("compatible = .*rk3399-[a-z]+-phy", "arch/arm64"),
    ("unsafe fn", "*.rs"),
    ("^$", "mm/slub.c"),
]


def test_lines_are_those_of_git(kflow, linux):
    lend_linux_index(kflow, linux)
    calls = [{"Expression": expression, "PathPrefix": path} for expression, path in SEARCHES]
    check_answers(linux, calls, kflow.tools("grepper", calls, "--src", linux))
    assert kflow.tool("index-tree", {}, "--src", linux)["Added"] == 0

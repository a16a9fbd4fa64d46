"""grepper and triage on the distribution's Linux source."""

import re
import subprocess

from support import KFLOW, ROOT
from support.edits import edit_patch
from support.grep import check_answers
from support.models import Call, StandIn


def test_grepper_with_no_index_agrees_with_git(kflow, linux):
    searches = [
        (r"l2tp_(tunnel|session)_register", "."),
        (r"struct sk_buff \*skb", "net"),
        (r"\<kfree\(", "mm/*.c"),
        (r"^config\s+L2TP", "*Kconfig"),
        (r"J.rg", "drivers/net"),
        (r"interrupts = <[0-9]+>", "arch/riscv"),
        (r"unsafe \{", "rust"),
        (r"^$", "kernel/sched"),
    ]
    calls = [{"Expression": e, "PathPrefix": p} for e, p in searches]
    check_answers(linux, calls, kflow.tools("grepper", calls, "--src", linux))


def included_from_outside(linux):
    """What the kernel proper includes from tools/, scripts/ and the like, by relative path."""
    folders = ["arch/x86", "drivers", "fs", "include", "kernel", "lib", "mm", "net", "security"]
    pattern = r'^#\s*include "(\.\./)+(tools|scripts|samples|usr|Documentation|arch)/'
    lines = linux.git("grep", "-hE", pattern, "--", *folders)
    paths = set(re.findall(r'"(?:\.\./)+([^"]+)"', lines))
    return sorted(path for path in paths if (linux.path / path).is_file())


def rules(kflow, linux, tmp_path, paths):
    patch = tmp_path / "change.patch"
    patch.write_text("".join(edit_patch(linux, path, "", "changed;\n") for path in paths))
    return kflow.tool("triage-rules", {}, "--src", linux, "--patch", patch)


def test_nothing_that_the_kernel_includes_is_settled(kflow, linux, tmp_path):
    paths = included_from_outside(linux)
    assert "scripts/dtc/libfdt/fdt.c" in paths
    for path in [*paths, "samples/kprobes/kprobe_example.c", "tools/objtool/check.c"]:
        assert not rules(kflow, linux, tmp_path, [path])["Settled"], path


def test_the_real_makefiles_leave_the_usual_places_settled(kflow, linux, tmp_path):
    paths = [
        "Documentation/devicetree/bindings/vendor-prefixes.yaml",
        "Documentation/kbuild/llvm.rst",
        "MAINTAINERS",
        "README",
        "arch/arm64/mm/fault.c",
        "arch/powerpc/include/asm/barrier.h",
        "samples/seccomp/dropper.c",
        "scripts/checkpatch.pl",
        "tools/bpf/bpftool/main.c",
        "tools/lib/perf/core.c",
        "tools/perf/perf.c",
        "tools/testing/selftests/net/Makefile",
    ]
    answer = rules(kflow, linux, tmp_path, paths)
    assert answer["Settled"], answer["Reasoning"]


def test_an_l2tp_patch_goes_through_both_agents(kflow, linux, tmp_path):
    patch = tmp_path / "l2tp.patch"
    lookup = "tunnel = l2tp_tunnel_get(net, tunnel_id);\n"
    patch.write_text(edit_patch(linux, "net/l2tp/l2tp_netlink.c", lookup, f"{lookup}\tmb();\n"))
    source = ["--src", linux, "--patch", patch]
    [changed] = kflow.run("patch-triage", *source)["FocusSymbols"]
    assert changed.startswith("l2tp_nl_")

    verdict = {"WorthFuzzing": True, "Reasoning": "Netlink reaches it."}
    script = [
        Call("grepper", Expression="^(menu)?config L2TP", PathPrefix="net/l2tp"),
        Call("set-results", **verdict, FocusSymbols=[changed + "x"], EnableConfigs=["L2TP_V33"]),
        Call("set-results", **verdict, FocusSymbols=[changed], EnableConfigs=["CONFIG_L2TP_V3"]),
        Call("set-results", NeedsKMSAN=False, KMSANReasoning="It adds only a barrier."),
    ]
    with StandIn(script) as model:
        outputs = kflow.run("patch-triage", *source, "--model", model.spec)

    assert outputs == verdict | {
        "FocusSymbols": [changed],
        "EnableConfigs": ["NET", "INET", "IPV6", "L2TP", "L2TP_V3"],
        "NeedsKMSAN": False,
        "KMSANReasoning": "It adds only a barrier.",
        "DecidedBy": "model",
    }
    refusal = model.conversations[2].answers[0]["error"]
    assert f"did you mean '{changed}'" in refusal and "did you mean 'L2TP_V3'" in refusal
    agents = [span["Name"] for span in kflow.spans() if span["Type"] == "agent"]
    assert agents == ["patch-evaluator", "kmsan-evaluator"]


def test_the_demo_asks_no_model_and_keeps_its_runs(kflow, linux):
    with StandIn([]) as model:
        kflow.configure(f'models: {{default: "{model.spec}"}}\n')
        demo = ["bash", ROOT / "docs/demo/triage.sh", KFLOW, linux.path]
        done = subprocess.run(demo, env=kflow.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert not model.requests
    for phrase in "another architecture", "only comments", "statistic_mt_check", "show last":
        assert phrase in done.stdout
    assert kflow.spans()[0]["Results"]["FocusSymbols"] == ["statistic_mt_check"]

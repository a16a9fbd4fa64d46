"""A few of the facts before the real Kbuild. slow/test_kbuild_judge.py has the large sample."""

from support.kbuild import Kbuild, enable_configs


def test_kbuild_compiles_the_files_with_their_options(kflow, linux, tmp_path):
    folders = {
        "net/l2tp/l2tp_ip6.c": "net/l2tp/",
        "net/netfilter/nf_nat_redirect.c": "net/netfilter/",  # its option has no prompt
        "drivers/clk/qcom/gcc-sm8250.c": "drivers/clk/qcom/",  # COMPILE_TEST
        "drivers/media/radio/radio-mr800.c": "drivers/media/radio/",  # behind a filtered menu
        "virt/kvm/kvm_main.c": "arch/x86/kvm/",
    }
    kbuild = Kbuild(linux, tmp_path / "build")
    kbuild.use_defconfig([])
    assert not folders.keys() & kbuild.compiled(*folders.values()).keys()
    kbuild.use_defconfig(
        [option for path in folders for option in enable_configs(kflow, linux, path)]
    )
    assert folders.keys() <= kbuild.compiled(*folders.values()).keys()


def test_every_architecture_reads_its_kconfig(kflow, linux):
    arches = ["amd64", "386", "arm64", "arm", "loong64", "mips64le", "ppc64le", "riscv64", "s390x"]
    questions = [{"File": "net/tipc/link.c", "TargetArch": arch} for arch in arches]
    for answer in kflow.tools("kbuild-facts", questions, "--src", linux):
        assert answer["Compiled"] == "yes" and "TIPC" in answer["EnableConfigs"], answer

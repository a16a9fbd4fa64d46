"""Which crashes repro-survey puts down to hardware that no VM has, on a small tree."""

import pytest

CODE = "int card_read(void)\n{\n\treturn 1;\n}\n"


def table(bus):
    return f"MODULE_DEVICE_TABLE({bus}, ids);\n"


def survey(kflow, repo, driver, machine="Some Board", **arguments):
    repo.commit(
        {
            "Kconfig": 'config NET\n\tbool "Networking"\n',
            "Kbuild": "obj-y += drivers/\n",
            "arch/x86/Kconfig": "config X86\n\tdef_bool y\n",
            "drivers/Makefile": "obj-y += card/\n",
            "drivers/card/Makefile": "obj-y += card.o\ncard-y := io.o probe.o\n",
            "drivers/card/io.c": CODE,
            "drivers/card/probe.c": "",
        }
        | {f"drivers/card/{name}": text for name, text in driver.items()}
    )
    report = (
        "WARNING: CPU: 0 PID: 71 at drivers/card/io.c:3 card_read+0x1/0x9\n"
        f"Hardware name: {machine}\n"
        "Call Trace:\n card_read+0x1/0x9 drivers/card/io.c:3\n vfs_read+0x1/0x9\n"
    )
    arguments |= {"CrashReport": report, "KernelConfig": "CONFIG_NET=y\n"}
    return kflow.tool("repro-survey", arguments, "--src", repo)["Hardware"]


@pytest.mark.parametrize("driver", [{"io.c": CODE + table("pci")}, {"probe.c": table("pci")}])
def test_a_card_is_named_with_its_bus(kflow, repo, driver):
    assert survey(kflow, repo, driver).endswith('drivers/card/io.c drives, on the bus "pci"')


@pytest.mark.parametrize(
    "driver, options",
    [
        ({"probe.c": table("pci") + table("usb")}, {}),
        ({"probe.c": table("pci"), "Makefile": "obj-y += io.o\nobj-y += probe.o\n"}, {}),
        ({"probe.c": table("pci")}, {"machine": "QEMU Standard PC"}),
        ({"probe.c": table("pci")}, {"CheckHardware": False}),
    ],
    ids=["also-usb", "another-driver", "seen-in-a-vm", "check-off"],
)
def test_a_crash_that_a_vm_may_show_is_tried(kflow, repo, driver, options):
    assert survey(kflow, repo, driver, **options) == ""

name: test-patch
description: Show a crash on the unpatched kernel, then see whether the patch stops it. Needs no model.

inputs:
  Bug: {type: path, optional: true, doc: "A syzbot bug's URL, id or saved mail, for the commit and what is not given"}
  KernelConfig: {type: text, optional: true, doc: A .config or a fragment}
  ReproC: {type: text, optional: true, doc: The reproducer in C}
  CrashReport: {type: text, optional: true, doc: "The crash to expect: a report, a log or syzbot's mail"}
  ReproTime: {type: int, default: 600, doc: Seconds for one attempt}
  ReproAttempts: {type: int, default: 6, doc: Attempts without the crash after which it is not reproduced}
  TargetArch: {type: string, optional: true, doc: "amd64 or arm64; by default the config's, then the report's"}
  Compiler: {type: program, optional: true, doc: "A name or a folder; by default the report's, then the config's"}
  ReproArch: {type: string, optional: true, doc: "386 or arm for a 32-bit reproducer; by default the report's"}
  Image: {type: path, optional: true, doc: A disk image to run the reproducer in}
  Memory: {type: int, optional: true, doc: "The VM's memory in MiB; by default it follows from the kernel's size"}
  Cpus: {type: int, default: 2, doc: The VM's processors}
  Cmdline: {type: string, optional: true, doc: More for the kernel's command line}
  Devices: {type: "[string]", optional: true, doc: "Emulated devices, such as usb or hda-sound"}
  Syzbot: {type: string, default: "https://syzkaller.appspot.com", doc: The dashboard for an id or a mail}
  SyzbotImages: {type: bool, default: true, doc: Use syzbot's kernel and disk image while they exist}

outputs:
  Verdict:
    type: string
    choices: [fixed, still-crashes, other-crash, build-failed, boot-failed, not-reproduced]
  CrashTitle: {type: string, doc: The crash that decided the verdict; empty if there is none}
  Details: {type: string, doc: "The counts, the reasons, and the errors or the symbolised report"}

# Any step that gives a verdict is the last.
steps:
  - {action: syzbot-bug, with: {Needs: [KernelConfig, ReproC]}}
  - {checkout: "{{BugCommit}}", fetch: "{{BugFetch}}", keep_change: true}
  - {action: syzbot-images, when: BugCommit, with: {Side: base}}

  - flow: prepare-repro
    with: {Side: base}

  # The patch is built first, since its errors take seconds and reproducing takes minutes.
  - action: kernel-build
    when: not Verdict
  - action: repro-check-patch
    when: not Verdict

  - flow: run-repro
    when: not Verdict
    with: {Side: base}
    as: {Tally: Baseline}
  - when: not Verdict and not Changed
    set: {Verdict: still-crashes, Details: "{{Details}}The patch is empty.\n\n{{Crash}}"}

  - flow: run-repro
    when: not Verdict
    with: {Side: current}
  - set: {Details: "{{Details}}{{Caveats}}"}
    when: Verdict == 'fixed'
  - set: {Details: "{{Details}}{{BugNotes}}"}

name: run-repro
description: Run a reproducer on one kernel as often as a verdict takes. Part of test-patch and repair.

inputs:
  Setup: {type: object, doc: From prepare-repro}
  Side: {type: string, choices: [base, start, current], doc: The kernel to boot}
  Baseline: {type: object, optional: true, doc: "For a patched kernel, the Tally of the unpatched one"}
  Prebuilt: {type: string, optional: true, doc: The path of an unpatched kernel that needs no build}
  CrashReport: {type: text, optional: true}
  KernelConfig: {type: text, optional: true}
  EnableConfigs: "[string]"
  TargetArch: string
  Compiler: string

outputs: [Verdict, CrashTitle, Crash, Details, Tally]

steps:
  - if: Prebuilt and not Baseline
    then: [{set: {Built: true, Kernel: "{{Prebuilt}}"}}]
    else: [{action: kernel-build}]
  - when: not Built
    set:
      Verdict: build-failed
      Details: "The {{#if not Baseline}}un{{/if}}patched kernel does not build. {{Summary}}"

  - action: repro-tally
    when: Built
  - loop: waves
    while: Wave
    max: 1000
    steps:
      # An attempt is a span of its own, so a resumed run repeats none that has finished.
      - foreach: Wave
        limit: 8
        steps:
          - action: repro-run
        collect: {Attempts: Attempt}
      - action: repro-tally
        with: {Attempts: "{{Attempts}}"}

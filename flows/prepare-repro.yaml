name: prepare-repro
description: Check a config against a crash report, and compile the reproducer. Part of test-patch, repair and reproduce.

inputs:
  Side: {type: string, choices: [base, start], doc: The unpatched kernel}
  ReproC: text
  KernelConfig: {type: text, optional: true}
  CrashReport: {type: text, optional: true}
  ReproTime: int
  ReproAttempts: int
  TargetArch: {type: string, optional: true}
  Compiler: {type: program, optional: true}
  ReproArch: {type: string, optional: true}
  Image: {type: path, optional: true}
  Memory: {type: int, optional: true}
  Cpus: int
  Cmdline: {type: string, optional: true}
  Devices: {type: "[string]", optional: true}

outputs: [Setup, TargetArch, Compiler, EnableConfigs, ConfigFile, UnpatchedSanitizers, Verdict, Details]

steps:
  - action: repro-plan
  - action: kernel-configure
    as: {Sanitizers: UnpatchedSanitizers}
  - action: repro-check-config

  - action: repro-build
    with: {ReproC: "{{Supervisor}}", ReproArch: "{{TargetArch}}"}
    as: {Layer: SupervisorLayer, ReproArch: null}
  - fail: "the reproducer's supervisor does not compile:\n{{Errors}}"
    when: not Built

  - action: repro-build
    as: {Layer: ReproLayer}
  - when: not Built
    set:
      Verdict: not-reproduced
      Details: "The reproducer does not compile for {{ReproArch}}, so nothing was run:\n{{Errors}}"

  - set:
      Setup:
        TargetArch: "{{TargetArch}}"
        ReproArch: "{{ReproArch}}"
        Compile: "{{Compile}}"
        ReproLayer: "{{ReproLayer}}"
        SupervisorLayer: "{{SupervisorLayer}}"
        ReproTime: "{{ReproTime}}"
        ReproAttempts: "{{ReproAttempts}}"
        Image: "{{Image}}"
        Memory: "{{Memory}}"
        Cpus: "{{Cpus}}"
        Cmdline: "{{Cmdline}}"
        Devices: "{{Devices}}"

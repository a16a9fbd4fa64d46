name: compile-loop
description: Have a model edit the kernel until its edits compile.

inputs:
  Task: {type: string, doc: What the edits are to achieve}
  Feedback: {type: string, optional: true, doc: What is wrong with the edits that are already there}
  KernelConfig: {type: text, optional: true, doc: "A .config or a fragment; by default defconfig with KASAN"}
  BaseConfig: {type: string, optional: true, doc: The make target that a fragment goes over}
  EnableConfigs: {type: "[string]", optional: true, doc: More options to turn on}
  TargetArch: {type: string, optional: true, doc: "By default the config's, or amd64"}
  Compiler: {type: program, optional: true, doc: "A name or a folder; by default the config's"}
  Link: {type: bool, default: true, doc: "Build a whole kernel; false compiles only the edited files"}
  CompileRounds: {type: int, default: 5, doc: The most times that the coder is asked}

outputs:
  Compiled: {type: bool, doc: Whether there are new edits and all of them compiled}
  PatchDiff: {type: string, doc: "All edits, compiled or not"}
  Subject: {type: string, doc: The coder's subject line}
  Explanation: {type: string, doc: The coder's commit message}
  Details: {type: string, doc: How the last round ended}
  CoderError: {type: string, doc: "Why the coder failed, if it did"}

steps:
  # A bad config or a missing compiler shows before the model has cost anything.
  - action: kernel-configure
    with: {Side: start}
    as: {BaseConfig: null}
  - fail: "the kernel cannot be configured:\n{{Errors}}"
    when: not Configured

  - &diff {action: patch-diff, as: {Output: PatchDiff}}
  - set: {DiffBefore: "{{PatchDiff}}", Compiled: false, Details: "", Subject: "", Explanation: ""}

  - loop: compile
    max: "{{CompileRounds}}"
    until: Compiled or CoderError
    steps:
      - try:
          - &coder
            agent: coder
            model: core
            instruction_file: coder.md
            prompt_file: coder-prompt.md
            tools:
              - grepper
              - read-file
              - codesearch-dir-index
              - codesearch-file-index
              - {tool: codesearch-definition-source, with: &arch {TargetArch: "{{TargetArch}}"}}
              - {tool: codesearch-definition-comment, with: *arch}
              - {tool: codesearch-find-references, with: *arch}
              - tool: codesearch-struct-layout
                with: {ConfigFile: "{{ConfigFile}}", VmlinuxFile: ""}
              - {tool: kernel-config-grep, with: {ConfigFile: "{{ConfigFile}}", KernelConfig: ""}}
              - git-log
              - git-show
              - git-blame
              - codeeditor
              - patch-diff
              - {tool: checkpatch, with: {Mail: ""}}
            results:
              Subject:
                type: string
                doc: "The commit's subject, as in 'subsystem: fix what in where'"
              Explanation:
                type: string
                doc: The commit message for all edits so far, without tags
        error: CoderError
      - *diff
      # With no edits to keep, a second failure is the run's, and `kflow resume` can get past it.
      - if: CoderError and not PatchDiff
        then: [*coder, *diff, {set: {CoderError: ""}}]

      - if: PatchDiff and PatchDiff != DiffBefore
        then:
          - action: kernel-build
            as: {Summary: Details, BaseConfig: null}
        else:
          - set: {Details: No edit was made. Only a call of codeeditor changes the tree.}

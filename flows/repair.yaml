name: repair
description: Turn a crash report into a patch mail, compiled and, with a reproducer, shown to stop the crash.

inputs:
  Bug: {type: path, optional: true, doc: "A syzbot bug's URL, id or saved mail, for the commit and what is not given"}
  CrashReport: {type: text, optional: true, doc: "A report, a log or syzbot's mail"}
  KernelConfig: {type: text, optional: true, doc: A .config or a fragment}
  ReproC: {type: text, optional: true, doc: The reproducer in C}
  Reproduce: {type: bool, default: true, doc: "With a config and no reproducer, have one written"}
  CandidatePatch: {type: text, optional: true, doc: An earlier try at a fix for the coder to read}
  Guidance:
    type: string
    choices: [none, memory, advisor]
    default: memory
    doc: "What else the coder gets: nothing, earlier fixes, or advice that is drawn from them"
  Before: {type: string, optional: true, doc: "A date such as 2024-01-01: recall only earlier bugs"}
  Exclude: {type: "[string]", optional: true, doc: Ids of bugs not to recall}
  ContextTokens: {type: int, default: 2000, doc: The most tokens of memory in a prompt}
  Author: {type: string, optional: true, doc: "The mail's sender, as in: Full Name <name@example.org>"}
  Rounds: {type: int, default: 5, doc: The most patches to test}
  CompileRounds: {type: int, default: 5, doc: The most tries at making each compile}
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
  PatchDiff: {type: string, doc: The coder's edits}
  PatchMail: {type: string, doc: The same as a mail for git am}
  Compiled: {type: bool, doc: Whether they compiled}
  Verdict:
    type: string
    choices: [fixed, still-crashes, other-crash, build-failed, boot-failed, not-reproduced, untested]
  CrashTitle: {type: string, doc: The crash that decided the verdict; empty if there is none}
  Details: {type: string, doc: "The counts, the reasons, and the errors or the symbolised report"}
  Checkpatch: {type: string, doc: What checkpatch.pl says of the mail}
  Bundle: {type: string, default: "", doc: The folder of a reproducer that this run has written}
  Advice: {type: string, default: "", doc: What the advisor told the coder}
  Notes: {type: "[string]", default: [], doc: "What limited the memory, such as its being empty"}

steps:
  - {action: syzbot-bug, with: {Needs: [CrashReport]}}
  - {checkout: "{{BugCommit}}", fetch: "{{BugFetch}}"}
  - {action: syzbot-images, when: BugCommit and (ReproC or Reproduce), with: {Side: start}}

  # With no edits yet, this only checks Author and the tree.
  - action: patch-mail
  - action: recall
    when: Guidance != 'none'
    as: {Context: Recalled}

  # A patch that is not tested is still worth having, so this may fail.
  - if: Reproduce and KernelConfig and not ReproC
    then:
      - try:
          - flow: reproduce
            with: {Bug: "", Rounds: 3}
            as: {ReproC: Written, Details: Search, CrashTitle: null}
        error: NoSearch
      - if: Hits
        then:
          - set:
              ReproC: "{{Written}}"
              Cpus: "{{Machine.Cpus}}"
              Cmdline: "{{Machine.Cmdline}}"
              Devices: "{{Machine.Devices}}"
        else:
          - set: {BugNotes: "{{BugNotes}}No reproducer was found. {{NoSearch or Search}}"}

  - if: ReproC
    then:
      - flow: prepare-repro
        with: {Side: start}
      - flow: run-repro
        when: not Verdict
        with: {Side: start}
        as: {Tally: Baseline, Crash: Reproduced}
      # syzbot's kernel comes without symbols, and its report is of this very tree.
      - {set: {Reproduced: ""}, when: Prebuilt}
    else:
      - action: repro-plan
      # With no config and nothing to boot, take the one that compiles nearly every file.
      - set: {BaseConfig: allmodconfig, EnableConfigs: [WERROR=n]}
        when: not KernelConfig

  - action: repro-excerpt
  # The source only saves the coder some turns, so the run can do without it.
  - try:
      - action: crash-source
        when: not Verdict
        with: {CrashReport: "{{Reproduced or CrashReport}}"}

  - if: Guidance == 'advisor' and not Verdict
    then:
      - flow: advise
      - set:
          Advice: |
            Root cause: {{RootCause}}

            Constraints: {{Constraints}}

            Strategy: {{Strategy}}

            Pitfalls: {{Pitfalls}}

  - set: {PatchDiff: "", Subject: "", Explanation: "", Feedback: "", Done: "{{Verdict != ''}}"}
  - loop: repair
    max: "{{Rounds}}"
    while: not Done
    steps:
      - flow: compile-loop
        with:
          Link: "{{KernelConfig != '' or ReproC != ''}}"
          Task: |
            Find the cause of this kernel crash, and fix it.

            <report>
            {{ReportExcerpt}}
            </report>
            {{#if Reproduced}}

            The reproducer crashes this very tree as follows. Trust these line numbers, which are from before any edit.

            <report>
            {{Reproduced}}
            </report>
            {{/if}}
            {{#if ReproC}}

            <reproducer>
            {{ReproExcerpt}}
            </reproducer>
            {{/if}}
            {{#if CrashSource}}

            These are the functions nearest to the crash, as they are before any edit.

            <source>
            {{CrashSource}}
            </source>
            {{/if}}
            {{#if CandidatePatch}}

            Someone has proposed this patch. It is not applied, and it may be wrong.

            <patch>
            {{CandidatePatch}}
            </patch>
            {{/if}}
            {{#if Advice}}

            This advice is your specification: take its direction, keep its constraints and avoid its pitfalls. Its author has not seen the tree, so where the code proves it wrong, follow the code.

            <advice>
            {{Advice}}
            </advice>
            {{/if}}
            {{#if Guidance == 'memory' and Searched}}

            {{Recalled}}
            {{/if}}
        as:
          PatchDiff: NewDiff
          Compiled: NewCompiled
          Subject: NewSubject
          Explanation: NewExplanation
          Details: BuildDetails

      # If the coder has left the patch as it was, its last test stands.
      - set: {Done: true, IsNew: "{{NewDiff != PatchDiff}}"}
      - when: IsNew
        set:
          PatchDiff: "{{NewDiff}}"
          Compiled: "{{NewCompiled}}"
          Subject: "{{NewSubject or Subject}}"
          Explanation: "{{NewExplanation or Explanation}}"
          Verdict: "{{#if NewCompiled}}untested{{else}}build-failed{{/if}}"
          CrashTitle: ""
          Details: "{{BuildDetails}}"

      - if: IsNew and Compiled and ReproC
        then:
          - action: kernel-build
            as: {Compiled: null, BaseConfig: null}
          - action: repro-check-patch
            with: {Unpatched: start}
          - flow: run-repro
            when: not Verdict
            with: {Side: current}
          - set: {Details: "{{Details}}{{Caveats}}"}
            when: Verdict == 'fixed'
          - set:
              Done: "{{Verdict == 'fixed' or CoderError != ''}}"
              Feedback: "The edits compile, but the test says {{Verdict}}. {{Details}}"

  - when: not PatchDiff and (not Verdict or IsNew)
    set:
      Verdict: "{{#if ReproC}}still-crashes{{else}}untested{{/if}}"
      Details: "The coder has made no patch.\n"
  - set: {Details: "The coder failed: {{CoderError}}\n{{Details}}"}
    when: CoderError
  - set: {Details: "{{Details}}{{BugNotes}}"}

  # Nothing that goes wrong with the mail may cost the patch.
  - try:
      - action: fixes-tag
        when: PatchDiff
  - try:
      - action: patch-mail
      - action: checkpatch
        when: PatchMail
        with: {Mail: "{{PatchMail}}"}
        as: {Output: Checkpatch}
    catch:
      - set: {Checkpatch: "Not checked: {{Error}}"}

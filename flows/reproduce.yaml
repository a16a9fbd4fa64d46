name: reproduce
description: Write a C program that shows a reported crash in a VM, so that a fix can be tested.

inputs:
  Bug: {type: path, optional: true, doc: "A syzbot bug's URL, id or saved mail, for the commit and what is not given"}
  CrashReport: {type: text, optional: true, doc: "A report, a log or syzbot's mail"}
  KernelConfig: {type: text, optional: true, doc: A .config or a fragment}
  ReproSyz: {type: text, optional: true, doc: A syz program for the agent to read}
  Prebuilt: {type: path, optional: true, doc: A boot image of this very tree and config}
  Rounds: {type: int, default: 3, doc: The most programs that the agent may hand in}
  ReproTime: {type: int, default: 120, doc: Seconds for one attempt}
  ReproAttempts: {type: int, default: 6, doc: The VMs in which each program that is handed in runs}
  CheckHardware: {type: bool, default: true, doc: Stop early if the crash is in the driver of a device that no VM has}
  TargetArch: {type: string, optional: true, doc: "amd64 or arm64; by default the config's, then the report's"}
  Compiler: {type: program, optional: true, doc: "A name or a folder; by default the report's, then the config's"}
  ReproArch: {type: string, optional: true, doc: "386 or arm for a 32-bit reproducer; by default the report's"}
  Image: {type: path, optional: true, doc: A disk image to run the reproducer in}
  Memory: {type: int, optional: true, doc: "The VM's memory in MiB; by default it follows from the kernel's size"}
  Cpus: {type: int, default: 2, doc: "The VM's processors, unless the agent chooses"}
  Cmdline: {type: string, optional: true, doc: More for the kernel's command line}
  Devices: {type: "[string]", optional: true, doc: "Emulated devices, such as usb or hda-sound"}
  Syzbot: {type: string, default: "https://syzkaller.appspot.com", doc: The dashboard for an id or a mail}
  SyzbotImages: {type: bool, default: true, doc: Use syzbot's kernel and disk image while they exist}

outputs:
  ReproC: {type: string, doc: The program that came nearest; empty if there is none}
  Match: {type: string, choices: [exact, same-bug, unrelated, none]}
  Attempts: {type: int, doc: The fresh VMs in which it ran}
  Hits: {type: int, doc: Those in which the report's bug showed}
  CrashTitle: {type: string, doc: The crash that it causes; empty if there is none}
  Details: {type: string, doc: The reasons and the counts}
  Hardware: {type: string, doc: What the crash needs and no VM has; else empty}
  Bundle: {type: string, doc: "With a hit, the folder whose inputs.json test-patch and repair take"}
  Machine:
    type: object
    doc: What it ran with
    fields:
      Cpus: {type: int, optional: true}
      Cmdline: {type: string, optional: true}
      Devices: {type: "[string]", optional: true}

steps:
  - {action: syzbot-bug, with: {Needs: [CrashReport, KernelConfig]}, as: {ReproSyz: BugSyz}}
  - {checkout: "{{BugCommit}}", fetch: "{{BugFetch}}"}
  - {action: syzbot-images, when: BugCommit, with: {Side: start}}
  - set: {BugNotes: "{{BugNotes}}syzbot has a C reproducer of its own, which test-patch and repair take.\n"}
    when: ReproC

  # The idle program proves the compiler now, and later what the machine does by itself.
  - flow: prepare-repro
    with: {Side: start, ReproC: "#include <unistd.h>\nint main(void) { return pause(); }\n"}
  - action: repro-survey
  - set: {BestC: "", Match: none, AttemptCount: 0, Hits: 0, CrashTitle: "", Details: "", Bundle: ""}
  - set: {ReproC: "", Feedback: "", Notes: "", Done: "{{Hardware != ''}}"}
  - set: {Machine: {Cpus: "{{Cpus}}", Cmdline: "{{Cmdline}}", Devices: "{{Devices}}"}}

  - if: not Done
    then:
      - if: Prebuilt
        then: [{set: {Built: true, Kernel: "{{Prebuilt}}"}}]
        else: [{action: kernel-build, with: {Side: start}}]
      - fail: "the kernel does not build. {{Summary}}"
        when: not Built
      - action: repro-excerpt
      # The source only saves the agent some turns, so the run can do without it.
      - try: [{action: crash-source}]

  - loop: search
    max: "{{Rounds}}"
    while: not Done
    steps:
      # A setting counts only for the program that it is handed in with.
      - set: {BootParameters: [], ExtraDevices: [], CpuCount: 0, Idle: {}}
      - try:
          - &reproducer
            agent: reproducer
            model: core
            instruction_file: reproducer.md
            prompt_file: reproducer-prompt.md
            tools:
              - tool: repro-try
                with:
                  Setup: "{{Setup}}"
                  CrashReport: "{{CrashReport}}"
                  Layer: "{{Layer}}"
                  Kernel: "{{Kernel}}"
                  VmlinuxFile: "{{VmlinuxFile}}"
                  Modules: "{{Modules}}"
              - grepper
              - read-file
              - codesearch-dir-index
              - codesearch-file-index
              - {tool: codesearch-definition-source, with: &arch {TargetArch: "{{TargetArch}}"}}
              - {tool: codesearch-find-references, with: *arch}
              - tool: codesearch-struct-layout
                with: {ConfigFile: "{{ConfigFile}}", VmlinuxFile: "{{VmlinuxFile}}"}
              - {tool: kernel-config-grep, with: {ConfigFile: "{{ConfigFile}}", KernelConfig: ""}}
            results:
              ReproC: {type: string, doc: The whole program; empty to give up}
              BootParameters: {type: "[string]", optional: true, doc: As for repro-try}
              ExtraDevices: {type: "[string]", optional: true, doc: As for repro-try}
              CpuCount: {type: int, optional: true, doc: As for repro-try}
              Notes: {type: string, optional: true, doc: "How the bug comes about, and what you have ruled out"}
              Hardware: {type: string, optional: true, doc: "If you give up for lack of a device, which"}
            validate: repro-accept
        error: AgentError
      # With no program to keep, a second failure is the run's, and `kflow resume` can get past it.
      - if: AgentError and not BestC
        then: [*reproducer, {set: {AgentError: ""}}]

      - set: {Done: "{{AgentError != '' or ReproC == ''}}"}
      - if: not Done
        then:
          - action: repro-accept
          - foreach: Wave
            limit: 8
            steps:
              - {action: repro-run, with: {Setup: "{{Trial}}"}}
            collect: {Results: Attempt}
          - {action: repro-run, when: Control, with: {Setup: "{{Control}}"}, as: {Attempt: Idle}}
          - action: repro-judge
            with: {Attempts: "{{Results}}"}
          - set: {Done: "{{Hits > 0}}"}

  - action: repro-bundle
    when: Hits
  - set: {Hardware: ""}
    when: Hits
  - set:
      ReproC: "{{BestC}}"
      Attempts: "{{AttemptCount}}"
      Details: "{{Details}}{{#if Hardware}}The crash needs hardware that cannot be emulated: {{Hardware}}.\n{{/if}}\
        {{#if AgentError}}The agent failed: {{AgentError}}\n{{/if}}{{Findings}}{{BugNotes}}\
        {{#if Notes}}The agent's notes: {{Notes}}\n{{/if}}"

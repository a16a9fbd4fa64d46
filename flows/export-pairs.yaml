name: export-pairs
description: Write the memory's revised patches as chat JSON Lines, to train an advisor. Needs no model.

inputs:
  CutOff: {type: string, optional: true, doc: "The first day that is held out, as YYYY-MM-DD; by default that of the newest tenth"}
  Status:
    type: string
    choices: [posted, applied, merged]
    default: applied
    doc: How far a bug's fix must have got
  Subsystem: {type: string, optional: true, doc: "Only bugs with this label of syzbot's, such as net"}
  ContextTokens: {type: int, optional: true, doc: "The most tokens of memory in a prompt; by default as in advise"}

outputs: [Folder, CutOff, Train, HeldOut, WithRequests, LeftOut, IdCount]

steps:
  - action: training-plan

  - foreach: Cases
    item: Case
    steps:
      - action: training-case
        with: {Bug: "{{Case.Bug}}", Version: "{{Case.Version}}"}
      # The prompt holds what the memory knew when the patch was posted, and never its own fix.
      - flow: advise
        rehearse: advisor
        with: {Before: "{{Case.Posted}}", Exclude: "{{Case.Ids}}"}
      # An answer that the advisor would be refused is not one to learn.
      - try:
          - action: advice-validate
      - set:
          Pair:
            Case: "{{Case}}"
            Request: "{{Request}}"
            Answer: {RootCause: "{{RootCause}}", Constraints: "{{Constraints}}", Strategy: "{{Strategy}}", Pitfalls: "{{Pitfalls}}"}
            Requests: "{{Requests}}"
            Error: "{{Error}}"
    collect: {Pairs: Pair}

  - action: training-write

name: report-triage
description: Check a mailed bug report against the tree, and say whether it is real and who can reach it.

inputs:
  Report: {type: text, doc: "A mail or its text, with a crash or without"}

outputs: [Verdict, Boundary, From, Race, Reasoning, Evidence, Claims, Facts, DecidedBy]

steps:
  - action: report-claims
  - set:
      Verdict: undecided
      Boundary: unknown
      From: unknown
      Race: unknown
      Evidence: []
      DecidedBy: rules

  - if: IsForeign
    then:
      - set:
          Verdict: not-in-tree
          Reasoning: >-
            This tree has none of the files and functions that the report is about. They are made
            up, or they are in another kernel.
    else:
      # The source only saves the agent some turns, so the run can do without it.
      - try: [{action: crash-source, with: {CrashReport: "{{Report}}"}}]
      - set: {DecidedBy: model}
      - agent: report-judge
        model: core
        instruction_file: report-judge.md
        prompt_file: report-judge-prompt.md
        tools:
          - grepper
          - read-file
          - codesearch-file-index
          - codesearch-definition-source
          - codesearch-definition-comment
          - codesearch-find-references
          - git-log
          - git-show
        results:
          Verdict: {type: string, choices: [real, not-real, not-in-tree, undecided]}
          Boundary: {type: string, choices: [crossed, not-crossed, unknown]}
          From:
            type: string
            doc: The least that someone needs to cause it
            choices: [network, radio, guest, user, user-namespace, device, filesystem-image, root, nowhere, unknown]
          Race: {type: string, choices: [benign, harmful, not-a-race, unknown]}
          Reasoning: {type: string, doc: A few sentences that a maintainer could send as a reply}
          Evidence:
            type: list
            items:
              type: object
              fields:
                About: {type: string, choices: [verdict, boundary, race]}
                File: string
                Line: int
                Quote: {type: string, doc: "That one line, as the tree has it"}
                Shows: {type: string, doc: What follows from it}
        validate: report-check-verdict
        without_model:
          - set:
              DecidedBy: rules
              Reasoning: No model was asked. Claims and Facts hold what a program could check.

name: advise
description: Say in words, from a crash and the memory of earlier fixes, what a good fix must do.

inputs:
  CrashReport: {type: text, doc: "A report, a log or syzbot's mail"}
  CandidatePatch: {type: text, optional: true, doc: A proposed fix to judge}
  Before: {type: string, optional: true, doc: "A date such as 2024-01-01: recall only earlier bugs"}
  Exclude: {type: "[string]", optional: true, doc: Ids of bugs not to recall}
  ContextTokens: {type: int, default: 2000, doc: The most tokens of memory in the prompt}

outputs:
  RootCause: {type: string, doc: Where the cause probably lies}
  Constraints: {type: string, doc: What any fix must keep true}
  Strategy: {type: string, doc: The kind of change to make}
  Pitfalls: {type: string, doc: What reviewers would send back}
  Context: {type: string, doc: The memory that the advisor was shown}
  Notes: {type: "[string]", doc: "What limited the memory, such as its being empty"}

steps:
  - action: recall
  - action: advice-excerpt

  - agent: advisor
    model: advisor
    instruction_file: advisor.md
    prompt_file: advisor-prompt.md
    results: &advice
      RootCause:
        type: string
        doc: Which state went wrong and where, and whether that is the crash site
      Constraints: {type: string, doc: What any fix must keep true}
      Strategy: {type: string, doc: The kind of change that removes the cause}
      Pitfalls: {type: string, doc: What reviewers would send back}
    validate: advice-validate
    without_model:
      - agent: advisor
        model: core
        instruction_file: advisor.md
        prompt_file: advisor-prompt.md
        results: *advice
        validate: advice-validate
        without_model:
          - fail: "advise needs a model: give --model PROVIDER:MODEL, or --model advisor=PROVIDER:MODEL"

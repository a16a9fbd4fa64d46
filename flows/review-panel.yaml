name: review-panel
description: The part of review in which up to five models read a series side by side.

inputs:
  Listing: {type: string, doc: From review-listing}
  Unapplied: {type: string, optional: true, doc: Not empty if the tree lacks the series}
  ReportExcerpt: {type: string, optional: true, doc: The crash that it fixes}
  Known: {type: string, optional: true, doc: What the checks and past reviews say}

outputs: [Reviews]

steps:
  # One model's failure does not cost the others' work.
  - parallel:
      - error: Error1
        try:
          - agent: reviewer
            model: reviewer
            as: {Points: Points1}
            answered_by: Model1
            instruction_file: reviewer.md
            prompt_file: reviewer-prompt.md
            max_turns: 40
            without_model: &skip [{set: {}}]
            tools: &tools
              - grepper
              - read-file
              - codesearch-definition-source
              - codesearch-definition-comment
              - codesearch-find-references
              - git-log
              - git-show
              - git-blame
            results: &results
              Points:
                type: list
                doc: Four to six, the weightiest first
                items:
                  type: object
                  fields:
                    Category:
                      type: string
                      choices: [correctness, commit_message, api_design, race_condition,
                                incomplete_fix, documentation, config_build, style_convention,
                                error_handling, scope, memory_safety, performance]
                    Text: {type: string, doc: "What is wrong, in one or two sentences"}
                    Instead: {type: string, doc: "What the author should do instead, in one or two"}
                    File: {type: string, optional: true, doc: "Its path, if the point is about code"}
                    Line: {type: int, optional: true, doc: Its number in the listing or the file}
                    Patch: {type: int, optional: true, doc: "The patch whose listing has that number; none for a number from a tool"}
      - error: Error2
        try:
          - {agent: reviewer, model: reviewer.2, as: {Points: Points2}, answered_by: Model2,
             instruction_file: reviewer.md, prompt_file: reviewer-prompt.md, max_turns: 40,
             without_model: *skip, tools: *tools, results: *results}
      - error: Error3
        try:
          - {agent: reviewer, model: reviewer.3, as: {Points: Points3}, answered_by: Model3,
             instruction_file: reviewer.md, prompt_file: reviewer-prompt.md, max_turns: 40,
             without_model: *skip, tools: *tools, results: *results}
      - error: Error4
        try:
          - {agent: reviewer, model: reviewer.4, as: {Points: Points4}, answered_by: Model4,
             instruction_file: reviewer.md, prompt_file: reviewer-prompt.md, max_turns: 40,
             without_model: *skip, tools: *tools, results: *results}
      - error: Error5
        try:
          - {agent: reviewer, model: reviewer.5, as: {Points: Points5}, answered_by: Model5,
             instruction_file: reviewer.md, prompt_file: reviewer-prompt.md, max_turns: 40,
             without_model: *skip, tools: *tools, results: *results}

  - set:
      Reviews:
        - {Model: "{{Model1}}", Points: "{{Points1}}", Error: "{{Error1}}"}
        - {Model: "{{Model2}}", Points: "{{Points2}}", Error: "{{Error2}}"}
        - {Model: "{{Model3}}", Points: "{{Points3}}", Error: "{{Error3}}"}
        - {Model: "{{Model4}}", Points: "{{Points4}}", Error: "{{Error4}}"}
        - {Model: "{{Model5}}", Points: "{{Points5}}", Error: "{{Error5}}"}

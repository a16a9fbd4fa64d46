name: revise
description: Turn a patch and its review thread into the next version, with draft replies.

inputs:
  Thread: {type: path, optional: true, doc: "The review as an mbox, unless --patch holds it"}
  KernelConfig: {type: text, optional: true, doc: "A .config or a fragment; without one only the edited files are compiled"}
  TargetArch: {type: string, optional: true, doc: "By default the config's, or amd64"}
  Compiler: {type: program, optional: true, doc: "A name or a folder; by default the config's"}
  CompileRounds: {type: int, default: 5, doc: The most tries at making the edits compile}
  PatchBytes: {type: int, default: 100000, doc: How much of the series a model is shown}

outputs:
  PatchMail: {type: string, doc: "The next version, as an mbox for git am"}
  CoverLetter: {type: string, doc: Empty if the last version had none}
  Replies: {type: string, doc: "Draft answers to the reviewers, as an mbox"}
  Changelog: {type: string, doc: What changed in this version and the earlier ones}
  Tags: {type: list, doc: The tags collected from the thread}
  Version: {type: int, doc: The new version's number}
  PatchDiff: {type: string, doc: What differs from the last version's code}
  Compiled: {type: bool, doc: Whether there are edits and they compiled}
  Details: {type: string, doc: How the build ended}
  Notes: {type: "[string]", doc: What to check before sending}

steps:
  - action: revise-thread
  - action: review-listing
  - set:
      PatchDiff: ""
      Compiled: false
      Details: The code needed no change.
      Material: |-
        <series>
        {{Listing}}
        </series>
        {{#each Comments as Comment}}

        <comment number="{{Comment.Number}}" patch="{{Comment.Patch}}" by="{{Comment.Role}}"{{#if Comment.NeedsReply}} needs-answer{{/if}}>
        From: {{Comment.From}}

        {{Comment.Text}}
        </comment>
        {{/each}}

  # With nothing but tags in the thread, there is nothing for a model to do.
  - if: Comments
    then:
      - agent: planner
        instruction_file: revise-planner.md
        prompt: "{{Material}}"
        tools: [grepper, read-file, codesearch-definition-source, codesearch-find-references,
                git-log, git-show, git-blame]
        results:
          EditCode: {type: bool, doc: Whether any comment calls for a change to the files}
          Plan: {type: string, doc: "For each comment: what to change, or why nothing"}

      - set: {BaseConfig: allmodconfig, EnableConfigs: [WERROR=n]}
        when: not KernelConfig
      - flow: compile-loop
        when: EditCode
        with:
          Link: "{{KernelConfig != ''}}"
          Task: |
            This series is applied to the tree, and has had the review below. Edit the tree so that it
            becomes the next version. Change no more than the plan says, and leave the commit messages.

            {{Material}}

            <plan>
            {{Plan}}
            </plan>

      - agent: writer
        instruction_file: revise-writer.md
        prompt_file: revise-writer-prompt.md
        results:
          Changes: {type: "[string]", doc: "The changelog's entries for this version"}
          Answers:
            type: list
            doc: One for each comment that needs an answer
            items:
              type: object
              fields:
                Comment: {type: int, doc: Its number}
                Text: {type: string, doc: "The answer, without quotes, greeting or signature"}
          Messages:
            type: list
            optional: true
            doc: Only for the patches whose commit message must change
            items:
              type: object
              fields:
                Patch: {type: int, doc: Its number}
                Subject: {type: string, optional: true, doc: A new subject}
                Body: {type: string, optional: true, doc: "The whole new message, without tags"}
                Stable: {type: bool, optional: true, doc: Whether to mark it for the stable trees}
        validate: revise-validate

  - action: revise-version
  - action: revise-replies

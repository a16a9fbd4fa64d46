name: review
description: Say what reviewers are likely to raise about a patch or series. Needs no model.

inputs:
  CrashReport: {type: text, optional: true, doc: "What the patch fixes: a report, a log or syzbot's mail"}
  Mail: {type: text, optional: true, doc: "An mbox to review in place of the change; it need not apply"}
  Before: {type: string, optional: true, doc: "A day such as 2024-01-01: learn only from earlier reviews"}
  Exclude: {type: "[string]", optional: true, doc: Ids of bugs whose reviews are not to be used}
  PatchBytes: {type: int, default: 100000, doc: How much of the series a model is shown}

outputs: [Points, Dropped, Categories, Models, Notes, Review]
print: Review

steps:
  - action: review-read

  # A tree may lack MAINTAINERS or checkpatch.pl, and the other checks still count.
  - parallel:
      - try:
          - {action: maintainers, with: {Patch: "{{Unapplied}}"}}
        error: NoMaintainers
      - try:
          - foreach: PatchMails
            item: PatchMail
            limit: 4
            steps: [{action: checkpatch, with: {Mail: "{{PatchMail}}"}}]
            collect: {Checkpatch: Output}
        error: NoCheckpatch
      - action: review-categories
  - action: review-checks

  - action: review-listing
  - action: advice-excerpt
    when: CrashReport
  - flow: review-panel
    with:
      Known: |-
        {{#each Findings as Point}}
        - Found by a program: {{Point.Text}}
        {{/each}}
        {{#each Precedents as Point}}
        - Often raised of such patches, as {{Point.Category}}: {{Point.Text}}
        {{/each}}

  - action: review-merge
    with:
      NoteLists:
        - "{{CheckNotes}}"
        - "{{MemoryNotes}}"
        - - "{{#if NoMaintainers}}The recipients were not checked: {{NoMaintainers}}{{/if}}"
          - "{{#if NoCheckpatch}}checkpatch did not run: {{NoCheckpatch}}{{/if}}"
          - "{{#if IsCut}}The diff is longer than PatchBytes, so no model saw its end.{{/if}}"

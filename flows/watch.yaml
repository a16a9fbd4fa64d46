name: watch
description: Review the syzbot fixes in a list's mirror that have no v2 yet, and write a static site.

inputs:
  Mirror: {type: [path], doc: "A clone of a public-inbox epoch, or a folder of them"}
  Adapter: {type: path, optional: true, doc: "The folder of a reviewer's adapter, whose bugs are left out"}
  Name: {type: string, default: default, doc: The site's name; each keeps its own reviews}
  Since: {type: string, optional: true, doc: "Leave out what was posted before this day, as YYYY-MM-DD"}
  SkipFixed: {type: bool, default: false, doc: Leave out bugs whose fix is known to be applied}
  Limit: {type: int, default: 0, doc: "The most to review in this pass, newest first; 0 is all"}
  Jobs: {type: int, default: 4, doc: How many to review at once}

outputs: [Site, Listed, Reviewed, Waiting, Revised, Memorised, Failures]

steps:
  - action: watch-adapter
    when: Adapter
  # With no service to ask, nothing leaves the machine.
  - action: ingest-sources
    with: {Sources: "{{Mirror}}", Lore: "", Patchwork: "", Cgit: ""}
  - action: watch-find

  # A review that fails is not recorded, so the next pass tries it again.
  - foreach: Pending
    item: MessageId
    limit: "{{Jobs}}"
    steps:
      - try:
          - action: watch-posting
          - flow: review
          - action: watch-record
      - set: {Outcome: "{{#if Error}}{{MessageId}}: {{Error}}{{/if}}"}
    collect: {Outcomes: Outcome}

  - action: watch-site

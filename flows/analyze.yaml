name: analyze
description: Measure how the bugs in the memory were fixed and reviewed. Needs no model.

inputs:
  Only: {type: [string], optional: true, doc: "An analyzer to run, such as bug-type; by default all"}
  Status:
    type: string
    choices: [posted, applied, merged]
    default: posted
    doc: How far a bug's fix must have got
  Subsystem: {type: string, optional: true, doc: "Only bugs with this label of syzbot's, such as net"}
  Since: {type: string, optional: true, doc: "Only bugs reported on or after this day, as YYYY-MM-DD"}
  Before: {type: string, optional: true, doc: Only bugs reported before this day}

outputs: [Figures, Tables, Html]
print: Tables

steps:
  - action: analyze-memory

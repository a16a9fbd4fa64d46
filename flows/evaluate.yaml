name: evaluate
description: Measure repair or review on later bugs, for each model and level of guidance.

inputs:
  Since: {type: string, doc: "A day such as 2024-01-01: try bugs from then on, and recall only earlier ones"}
  Flow: {type: string, choices: [repair, review], default: repair, doc: What to measure}
  Cases: {type: path, optional: true, doc: "The bugs as JSON Lines; by default the memory's"}
  Guidance: {type: "[string]", optional: true, doc: "A level to try repair with; by default none, memory and advisor"}
  Candidate: {type: bool, default: false, doc: "Show repair the first posted patch, unless that is the fix"}
  Limit: {type: int, optional: true, doc: Only the first so many bugs}
  Jobs: {type: int, default: 1, doc: How many bugs at once}
  KernelConfig: {type: text, optional: true, doc: For bugs that have none}
  Syzbot: {type: string, optional: true, doc: A dashboard from which to get configs and reproducers}
  Rounds: {type: int, default: 5, doc: As for repair}
  ReproTime: {type: int, default: 600, doc: As for repair}

outputs: [Figures, Tables, Html]
print: Tables

steps:
  - action: evaluate-plan

  - foreach: Keys
    item: Key
    limit: "{{Jobs}}"
    collect: {Results: Result}
    steps:
      - action: evaluate-case
      - set: {OwnConfig: "{{Case.KernelConfig}}", ReproC: "{{Case.ReproC}}"}
      - when: Syzbot and Flow == 'repair' and not (OwnConfig and ReproC)
        error: NoLookup
        try:
          - action: syzbot-bug
            with: {Bug: "{{Case.Id}}", KernelConfig: "{{OwnConfig}}"}
            as: {KernelConfig: OwnConfig}
      - set:
          Task:
            Id: "{{Case.Id}}"
            Rev: "{{Case.Rev}}"
            CrashReport: "{{Case.CrashReport}}"
            KernelConfig: "{{OwnConfig or KernelConfig}}"
            ReproC: "{{ReproC}}"
            Patch: "{{#if Flow == 'review' or (Candidate and not PatchIsFix)}}{{Case.Patch}}{{/if}}"

      - foreach: Levels
        item: Level
        collect: {Rows: Row}
        steps:
          - {flow: evaluate-trial, isolated: true, as: {Trial: Trial1}, usage: Usage1}
          - {flow: evaluate-trial, isolated: true, as: {Trial: Trial2}, usage: Usage2,
             roles: {core: core.2, advisor: advisor.2}, without_model: &skip [{set: {}}]}
          - {flow: evaluate-trial, isolated: true, as: {Trial: Trial3}, usage: Usage3,
             roles: {core: core.3, advisor: advisor.3}, without_model: *skip}
          - {flow: evaluate-trial, isolated: true, as: {Trial: Trial4}, usage: Usage4,
             roles: {core: core.4, advisor: advisor.4}, without_model: *skip}
          - {flow: evaluate-trial, isolated: true, as: {Trial: Trial5}, usage: Usage5,
             roles: {core: core.5, advisor: advisor.5}, without_model: *skip}
          - set:
              Row:
                - {Role: core, Guidance: "{{Level}}", Trial: "{{Trial1}}", Usage: "{{Usage1}}"}
                - {Role: core.2, Guidance: "{{Level}}", Trial: "{{Trial2}}", Usage: "{{Usage2}}"}
                - {Role: core.3, Guidance: "{{Level}}", Trial: "{{Trial3}}", Usage: "{{Usage3}}"}
                - {Role: core.4, Guidance: "{{Level}}", Trial: "{{Trial4}}", Usage: "{{Usage4}}"}
                - {Role: core.5, Guidance: "{{Level}}", Trial: "{{Trial5}}", Usage: "{{Usage5}}"}
      - action: evaluate-score

      - {set: {Ranking: [1]}, when: EntryCount == 1}
      - when: EntryCount > 1
        error: NoRanking
        try:
          - agent: ranker
            model: judge
            instruction_file: ranker.md
            prompt_file: ranker-prompt.md
            results:
              Reasons: {type: string, doc: A sentence on each entry}
              Ranking: {type: "[int]", doc: "The number of every entry, the best first"}
            validate: evaluate-check-ranking
            without_model: [{fail: the role judge has no model}]
      - set:
          Result:
            Id: "{{Case.Id}}"
            Flow: "{{Flow}}"
            HasRepro: "{{ReproC != ''}}"
            Scores: "{{Scores}}"
            Ranking: "{{Ranking}}"
            NoSimilarity: "{{NoSimilarity}}"
            NoLookup: "{{NoLookup}}"
            NoRanking: "{{NoRanking}}"

  - action: evaluate-report

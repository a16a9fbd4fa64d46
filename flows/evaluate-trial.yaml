name: evaluate-trial
description: The part of evaluate that tries one bug once, and is shown none of its answers.

inputs:
  Task:
    type: object
    fields:
      Id: &text {type: string, optional: true}
      Rev: *text
      CrashReport: *text
      KernelConfig: *text
      ReproC: *text
      Patch: *text
  Flow: string
  Level: string
  Since: string
  Rounds: int
  ReproTime: int

outputs: [Trial]

steps:
  - try: [{checkout: "{{Task.Rev}}"}]
    catch: [{set: {Verdict: no-commit}}]
  - {checkout: "{{Task.Rev}}", when: not Verdict}

  - set: {CrashReport: "{{Task.CrashReport}}", Before: "{{Since}}", Exclude: ["{{Task.Id}}"]}
  - when: not Verdict
    try:
      - if: Flow == 'review'
        then:
          # A panel in the user's config must not help the model that is measured.
          - flow: review
            with: {Mail: "{{Task.Patch}}"}
            roles: {reviewer: core, reviewer.2: nobody.0, reviewer.3: nobody.0,
                    reviewer.4: nobody.0, reviewer.5: nobody.0}
          - set:
              Work: "{{#each Points as Point}}- {{Point.Text}}\n{{/each}}"
        else:
          - flow: repair
            with:
              KernelConfig: "{{Task.KernelConfig}}"
              ReproC: "{{Task.ReproC}}"
              CandidatePatch: "{{Task.Patch}}"
              Guidance: "{{Level}}"
              Reproduce: false
            as: {PatchDiff: Work}

  - set:
      Trial:
        Work: "{{Work}}"
        Verdict: "{{Verdict or ''}}"
        Compiled: "{{Compiled}}"
        Advice: "{{Advice}}"
        Points: "{{Points}}"
        Error: "{{Error}}"

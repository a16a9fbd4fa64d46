name: patch-triage
description: Decide whether a patch is worth fuzzing, where to aim, and whether it needs KMSAN.

inputs:
  TargetArch:
    type: string
    default: amd64
    choices: [amd64, "386", arm64, arm, loong64, mips64le, ppc64le, riscv64, s390x,
              x86_64, x86, i386, aarch64, loongarch, mips, powerpc, ppc64, riscv, s390]
    doc: The architecture to fuzz, by syzkaller's name or the kernel's
  UseRules:
    type: bool
    default: true
    doc: Let rules settle what they can; false always asks the model
  DiffLimit:
    type: int
    default: 200000
    doc: Bytes of diff that the model gets at most; a longer one is cut file by file

outputs: [WorthFuzzing, Reasoning, FocusSymbols, EnableConfigs, NeedsKMSAN, KMSANReasoning, DecidedBy]

steps:
  - action: read-patch-diff
    when: UseRules
  - action: triage-rules
    when: UseRules
  # Without the rules' verdict, the model still gets their facts.
  - action: read-patch-diff
    when: not UseRules
    with: {FactsFor: "{{TargetArch}}"}

  - set: {DecidedBy: model}
  - set: {DecidedBy: rules}
    when: Settled

  - agent: patch-evaluator
    when: not Settled
    model: core
    instruction_file: patch-evaluator.md
    prompt_file: patch-evaluator-prompt.md
    tools: [grepper, read-file, codesearch-dir-index, codesearch-file-index,
            codesearch-definition-source, codesearch-definition-comment,
            codesearch-find-references, kbuild-facts]
    results:
      WorthFuzzing:
        type: bool
        doc: Whether a fuzzer in a virtual machine can run any of the changed code
      Reasoning:
        type: string
        doc: A few sentences on what changes and how it is reached, or why it cannot be
      FocusSymbols:
        type: "[string]"
        optional: true
        doc: Functions to steer the fuzzer to; none unless WorthFuzzing is true
      EnableConfigs:
        type: "[string]"
        optional: true
        doc: Kconfig options that the changed code needs, without CONFIG_
    validate: triage-validate
    without_model:
      - fail: >-
          UseRules is false, so patch-triage needs a model: give --model PROVIDER:MODEL,
          or leave UseRules on
        when: not UseRules
      - set: {DecidedBy: rules}

  - if: WorthFuzzing
    then:
      - agent: kmsan-evaluator
        model: core
        instruction_file: kmsan-evaluator.md
        prompt_file: kmsan-evaluator-prompt.md
        tools: [grepper, read-file, codesearch-dir-index, codesearch-file-index,
                codesearch-definition-source, codesearch-definition-comment,
                codesearch-find-references]
        results:
          NeedsKMSAN:
            type: bool
            doc: Whether the patch could bring a use of uninitialised memory
          KMSANReasoning:
            type: string
            doc: Which memory could be used before it is written, or why none could
        without_model:
          - set:
              NeedsKMSAN: false
              KMSANReasoning: Not assessed, because no model is configured.

"""What each kind of step does."""

import pytest
from support.flows import outline, write_flow


@pytest.fixture
def run(kflow, repo):
    repo.commit({"log": "base\n"})
    return lambda text, *args: kflow.run(write_flow(kflow, text), "--src", repo, *args)


def test_actions_take_and_give_variables_by_name(run):
    flow = """
        inputs:
          A: {type: int, default: 2}
          B: {type: int, optional: true}
        outputs: [Sum, Twice, Echo, B]
        steps:
          - action: add
          - action: add
            with: {A: "{{Sum}}", B: "{{Sum}}"}
            as: {Sum: Twice}
          - action: echo
            with: {Text: "{{Twice}}"}
    """
    assert run(flow) == {"Sum": 3, "Twice": 6, "Echo": "6", "B": 0}
    assert run(flow, "--b", 0)["Sum"] == 2


def test_a_flow_chooses_what_a_person_is_shown(kflow):
    text = "{outputs: [A, B], print: A, steps: [set: {A: short, B: long}]}"
    flow = write_flow(kflow, text)
    assert kflow("run", flow).stdout == "short\n"
    assert kflow("run", flow, "--output", "B").stdout == "long\n"
    assert kflow.run(flow) == {"A": "short", "B": "long"}
    wrong = write_flow(kflow, text.replace("print: A", "print: C"))
    assert "'C' is not among the outputs" in kflow("check", wrong, status=2).stderr


def test_templates(run):
    flow = """
        inputs: {Trap: string, Missing: {type: string, optional: true}}
        outputs: [Text]
        steps:
          - set: {Points: [{Line: 1, Ok: true}, {Line: 20, Ok: false}]}
          - set:
              Text: |
                {{Trap}} {{'{{'}} {{Missing or "none"}} {{Points}}
                {{#each Points as Point}}
                  {{#if Point.Ok and not Point.Line > 5}}
                good {{Point.Line}}
                  {{else}}
                bad {{Point.Line}}
                  {{/if}}
                {{/each}}
                end
    """
    assert run(flow, "--trap", "{{Points}}")["Text"] == (
        '{{Points}} {{ none [{"Line":1,"Ok":true},{"Line":20,"Ok":false}]\ngood 1\nbad 20\nend\n'
    )


def test_a_skipped_branch_leaves_zero_values(run, kflow):
    flow = """
        inputs: {Go: bool}
        outputs: [Echo, Sum, List]
        steps:
          - if: Go
            then: [{action: echo, with: {Text: went}}, {set: {List: [a]}}]
            else: [{action: add, with: {A: 1}}]
          - action: echo
            when: Sum == 7
            with: {Text: never}
    """
    assert run(flow, "--go") == {"Echo": "went", "Sum": 0, "List": ["a"]}
    assert run(flow, "--no-go") == {"Echo": "", "Sum": 2, "List": []}
    assert outline(kflow) == [(0, "flow", "flow"), (1, "action", "If"), (2, "action", "add")]
    assert kflow.spans()[1]["Args"] == {"Go": False}


@pytest.mark.parametrize(
    ("keys", "rounds"),
    [("max: 4", 4), ("max: 9, until: A >= 30", 3), ("max: 9, while: A < 20", 2), ("max: 0", 0)],
)
def test_loops_feed_back_and_are_bounded(run, keys, rounds):
    flow = f"""
        outputs: [A, Round]
        steps:
          - set: {{A: 0}}
          - {{loop: up, {keys}, counter: Round,
             steps: [{{action: add, with: {{B: 10}}, as: {{Sum: A}}}}]}}
    """
    assert run(flow) == {"A": 10 * rounds, "Round": rounds}


def test_a_called_flow_has_its_own_variables_and_the_same_workspace(run, kflow):
    callee = """
        inputs: {Line: {type: string, default: inner}}
        outputs: [Content]
        steps: [{set: {Secret: 2}}, {action: append, with: {File: log}}]
    """
    write_flow(kflow, callee, "callee")
    flow = """
        outputs: [First, Content, Secret]
        steps:
          - set: {Secret: 1}
          - {flow: callee, as: {Content: First}}
          - {flow: callee, with: {Line: again}}
    """
    assert run(flow) == {"First": "base\ninner\n", "Content": "base\ninner\nagain\n", "Secret": 1}


def test_foreach_collects_in_order_and_merges_edits(run):
    flow = """
        outputs: [Echoes, Output]
        steps:
          - foreach: [60, 30, 0]
            limit: 3
            steps:
              - {action: echo, with: {Text: "{{Item}}", Milliseconds: "{{Item}}"}}
              - {action: append, with: {File: "f{{Item}}", Line: made}}
            collect: {Echoes: Echo}
          - {action: grepper, with: {Expression: made}}
    """
    outputs = run(flow)
    assert outputs["Echoes"] == ["60", "30", "0"]
    assert outputs["Output"].count(":1:made") == 3


def test_foreach_without_a_limit_sees_earlier_edits(run):
    flow = """
        inputs: {Lines: [string]}
        outputs: [All]
        steps:
          - foreach: Lines
            item: Line
            steps: [{action: append, with: {File: log}}]
            collect: {All: Content}
    """
    assert run(flow, "--lines", "a", "--lines", "b")["All"] == ["base\na\n", "base\na\nb\n"]


def test_parallel_branches_are_apart_until_they_end(run, kflow, repo):
    flow = """
        inputs: {Other: string}
        outputs: [Left, Right, Content]
        steps:
          - parallel:
              - {action: append, with: {File: log, Line: left}, as: {Content: Left}}
              - - {action: echo, with: {Text: wait, Milliseconds: 20}}
                - {action: append, with: {File: "{{Other}}", Line: right}, as: {Content: Right}}
          - {action: append, with: {File: log, Line: after}}
    """
    assert run(flow, "--other", "new") == {
        "Left": "base\nleft\n",
        "Right": "right\n",
        "Content": "base\nleft\nafter\n",
    }
    assert [name for _, _, name in outline(kflow)[1:7]] == [
        "Parallel",
        "1",
        "append",
        "2",
        "echo",
        "append",
    ]
    clash = kflow("run", write_flow(kflow, flow), "--src", repo, "--other", "log", status=1)
    assert "branch 2" in clash.stderr and "log" in clash.stderr.split("branch 2")[1]


def test_a_failed_branch_cancels_the_others(kflow):
    flow = """
        steps:
          - parallel:
              - {action: echo, with: {Text: slow, Milliseconds: 600000}, as: {Echo: Slow}}
              - {action: echo, with: {Text: failure}}
    """
    assert "the toy is broken" in kflow("run", write_flow(kflow, flow), status=1).stderr


@pytest.mark.parametrize(
    ("pick", "winner"),
    [("Number > 1", 3), ("Number > 9", 1), ("[{set: {Pick: 3}}]", 4)],
)
def test_one_candidate_is_picked_and_failed_ones_drop_out(run, pick, winner):
    flow = f"""
        outputs: [Numbers, Number, Content]
        steps:
          - candidates: 4
            counter: Number
            steps:
              - {{action: append, with: {{File: log, Line: "{{{{Number}}}}"}}}}
              - {{fail: unlucky, when: Number == 2}}
            collect: {{Numbers: Number}}
            pick: {pick}
          - {{action: append, with: {{File: log, Line: end}}}}
    """
    assert run(flow) == {
        "Numbers": [1, 3, 4],
        "Number": winner,
        "Content": f"base\n{winner}\nend\n",
    }


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("{action: echo, with: {Text: failure}}", "echo: the toy is broken"),
        ("{action: echo, with: {Text: crash}}", "SIGABRT"),
        (
            "{action: echo, with: {Text: x, Milliseconds: 600000}, timeout: 50ms}",
            "timed out after 50ms",
        ),
        ("{loop: spin, max: 2000000000, steps: [], timeout: 50ms}", "timed out"),
        ("{candidates: 2, steps: [{fail: no luck}], pick: true}", "every candidate failed"),
    ],
)
def test_try_keeps_what_was_done_and_runs_catch(run, step, words):
    flow = f"""
        outputs: [Error, Content, After]
        steps:
          - try:
              - {{action: append, with: {{File: log, Line: before}}}}
              - {step}
              - set: {{After: true}}
            catch:
              - {{action: append, with: {{File: log, Line: caught}}}}
    """
    outputs = run(flow)
    assert words in outputs.pop("Error")
    assert outputs == {"Content": "base\nbefore\ncaught\n", "After": False}


def test_a_failure_without_words_still_sets_the_error(run):
    assert run('outputs: [Error]\nsteps: [{try: [{fail: ""}]}]') == {"Error": "the flow gave up"}


def test_an_output_that_is_not_set_takes_its_default(run):
    flow = """
        outputs: {Verdict: {type: string, default: untested}}
        steps: [{set: {Verdict: fixed}, when: false}]
    """
    assert run(flow) == {"Verdict": "untested"}


def test_foreach_refuses_what_is_no_list(kflow):
    flow = write_flow(kflow, "inputs: {Things: any}\nsteps: [{foreach: Things, steps: []}]")
    assert "needs a list" in kflow("run", flow, "--things", "one", status=2).stderr


def test_brackets_cost_no_more_than_their_length(run):
    nested = "(" * 45 + "A" + " or A)" * 45
    flow = f'outputs: [B]\nsteps: [{{set: {{A: a}}}}, {{set: {{B: "{{{{{nested}}}}}"}}}}]'
    assert run(flow) == {"B": "a"}


def test_standard_input_serves_one_input(kflow):
    flow = write_flow(kflow, "inputs: {A: text, B: text}\nsteps: []")
    assert "twice" in kflow("run", flow, "--a", "-", "--b", "-", stdin="x", status=2).stderr


def test_inputs_as_people_type_them(kflow):
    flow = "inputs: {Id: int, Share: number}\noutputs: [Id, Share]\nsteps: []"
    path = write_flow(kflow, flow)
    assert kflow.run(path, "--inputs-id", "0x10", "--share", ".5") == {"Id": 16, "Share": 0.5}
    assert "--inputs-" in kflow("run", path, "--id", "1", "--share", "1", status=2).stderr
    assert "name the flow first" in kflow("run", "--share", "1", path, status=2).stderr


def test_progress_tells_of_a_caught_failure(kflow):
    flow = write_flow(kflow, "steps: [{try: [{fail: no luck}]}]")
    assert "no luck" in kflow("run", flow).stderr

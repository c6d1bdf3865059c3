import jsonschema
import pytest
import yaml
from chains import random_chains
from helpers import ROOT, write

from padcheck import api
from padcheck.core.errors import BadInput
from padcheck.formats.cases.load import load_cases
from padcheck.formats.cases.schema import case_file_schema
from padcheck.formats.cases.write import case_yaml

PAD = "{op: pad, pad: 1}"


def loaded(tmp_path, text):
    return load_cases([write(tmp_path / "c.yaml", text)])


def test_a_step_takes_its_ops_spellings(tmp_path):
    (made,) = loaded(tmp_path, "shape: [8]\nSteps:\n- {op: MaxPool1d, kernel_size: 2, strides: 2, padding: SAME}")  # fmt: skip
    (step,) = made.steps
    assert (made.op, step.op, step.filter, step.pad, step.name) == ("chain", "max_pool", (2,), "same", "c")  # fmt: skip


def test_defaults_reach_the_steps_whose_op_takes_them(tmp_path):
    text = """
        defaults: {op: max_pool, shape: [8], filter: 2, stride: 2, input: ramp, grad: input}
        cases:
          - name: plain
          - steps: [{op: pad, pad: 1}, {stride: 1}]
    """
    plain, chain = loaded(tmp_path, text)
    assert (plain.op, plain.grad, chain.grad, chain.input) == ("max_pool", "input", None, "ramp")
    assert [(step.op, step.shape) for step in chain.steps] == [("pad", (8,)), ("max_pool", (10,))]
    assert (chain.steps[1].filter, chain.steps[1].stride) == ((2,), (1,))


def test_steps_may_be_a_default_that_a_cases_own_op_overrides(tmp_path):
    text = f"defaults: {{steps: [{PAD}]}}\ncases: [{{shape: [3]}}, {{shape: [3], op: conv, filter: 1}}]"
    assert [made.op for made in loaded(tmp_path, text)] == ["chain", "conv"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"steps:\n- {PAD}\n- {{op: conv, filtr: 2}}", ":4: step 2: filtr: unknown key; did you mean filter?"),
        ("steps:\n- {op: pad, pad: 1, shape: [3]}", ":3: step 1: shape: belongs to the whole case"),
        ("steps:\n- {pad: 1}", ":3: step 1: op: missing"),
        (f"steps:\n- {{op: conv, filter: 9}}\n- {PAD}", "step 1: filter: no output: the window spans 9 cells"),
        (f"steps:\n- {PAD}\n- {{op: conv, filter: 9}}", "in step 2, the window spans 9 cells, and W has 6 with padding; if that is the point, add expect: error"),
        (f"steps: [{PAD}]\nfilter: 2", ":3: filter: belongs to one op; move it into that step"),
        (f"steps: [{PAD}]\nop: conv", ":3: op: steps is given too"),
        (f"steps: [{PAD}]\ngrad: input", ":3: grad: a chain has no gradient"),
        (f"steps: [{{op: pad, pad: 1, steps: [{PAD}]}}]", "step 1: steps: steps can't be nested"),
        ("steps: []", ":2: steps: needs a list"),
        (f"steps: {PAD}", ":2: steps: needs a list"),
        (f"steps: [{', '.join([PAD] * 65)}]", "65 steps, past the limit of 64"),
        (f"steps: [{PAD}, {{op: resize, scale: 1e8, method: nearest}}]", "step 2: shape: the output has 600,000,000 cells"),
    ],
)  # fmt: skip
def test_a_mistake_names_its_step_and_line(tmp_path, text, message):
    with pytest.raises(BadInput) as refusal:
        loaded(tmp_path, f"shape: [4]\n{text}")
    assert message in refusal.value.problems[-1] + refusal.value.problems[0]


def test_a_chain_survives_being_written_out(tmp_path):
    for made in random_chains(30):
        (again,) = loaded(tmp_path, case_yaml(made))
        assert (again.file_keys(), again.y_shape) == (made.file_keys(), made.y_shape)


def test_the_schema_takes_chains_and_refuses_a_misplaced_key():
    validator = jsonschema.Draft202012Validator(case_file_schema())
    examples = yaml.safe_load((ROOT / "examples/chains.yaml").read_bytes())
    assert all(map(validator.is_valid, [examples, *examples["cases"]]))
    assert not validator.is_valid({"shape": [4], "steps": [{"op": "pad", "pad": 1, "shape": [4]}]})
    assert not validator.is_valid({"shape": [4], "steps": [{"op": "conv", "filtr": 1}]})


def test_a_chains_steps_and_its_dump_make_the_same_chain():
    made = api.case(shape=[4], steps=[{"op": "pad", "pad": 1}, {"op": "conv", "filter": 2}])
    assert api.case(shape=[4], steps=made.steps) == made
    assert api.case(shape=[4], steps=made.model_dump()["steps"]) == made


def test_a_number_of_steps_is_a_slip_for_a_stride():
    with pytest.raises(api.BadInput, match="did you mean strides"):
        api.case(op="conv", shape=[4], filter=2, steps=2)


def test_a_step_is_offered_only_keys_that_it_takes():
    with pytest.raises(api.BadInput, match="use one of: op, pad"):
        api.case(shape=[4], steps=[{"op": "pad", "pad": 1, "zzz": 1}])

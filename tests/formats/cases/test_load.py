import json

import pytest
import yaml
from helpers import padcheck, write

from padcheck.core.errors import BadInput
from padcheck.formats.cases.load import load_cases

CLEAN = "op: max_pool\nshape: [4]\nfilter: 2\nstride: 2\npad: same\ninput: [0.001, 2, 3, 4]\n"
POOL = "op: max_pool\nshape: [4]\nfilter: 2\n"
CONV = "op: conv\nshape: [1, 4, 5]\nlayout: NCW\nfilter: 2\n"


def load(tmp_path, content):
    path = tmp_path / "c.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_cases([path])


def problems(tmp_path, content):
    with pytest.raises(BadInput) as caught:
        load(tmp_path, content)
    return [problem.removeprefix(f"{tmp_path}/") for problem in caught.value.problems]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("0.001", "1e-3"),
        CLEAN.replace("same", "SAME"),
        CLEAN.replace("pad: same", "auto_pad: SAME_UPPER").replace("max_pool", "MaxPool"),
        CLEAN.replace("filter", "Kernel_Size").replace("stride", "strides"),
        CLEAN.replace("max_pool", "max_pool1d").replace("stride: 2", "stride: '2'"),
        f"---\nformat: 1\n{CLEAN}description:\n---\n",
        json.dumps(yaml.safe_load(CLEAN)),
    ],
)
def test_a_file_as_people_save_it_means_the_same(tmp_path, saved):
    assert load(tmp_path, saved)[0].file_keys() == load(tmp_path, CLEAN)[0].file_keys()


@pytest.mark.parametrize(
    ("keys", "pad", "stride"),
    [
        ("pads: [1, 0, 2, 0]\nauto_pad: NOTSET\nstrides: [1, 2, 3, 1]", ((1, 2), (0, 0)), (2, 3)),
        ("padding: [[0, 0], [1, 2], [3, 4], [0, 0]]\nstride: 2", ((1, 2), (3, 4)), (2, 2)),
        ("pad: [1, [0, 2]]\nstride: [1, 2]", ((1, 1), (0, 2)), (1, 2)),
    ],
)
def test_frameworks_own_forms_mean_what_they_say(tmp_path, keys, pad, stride):
    (made,) = load(tmp_path, f"op: conv\nshape: [1, 8, 8, 1]\nlayout: nhwc\nksize: 3\n{keys}")
    assert (made.pad, made.stride) == (pad, stride)


@pytest.mark.parametrize("name", ["no", "1.10", "2026-01-01", "010"])
def test_a_name_stays_as_typed(tmp_path, name):
    assert load(tmp_path, f"name: {name}\n{CLEAN}")[0].name == name


def test_defaults_reach_the_cases_whose_op_takes_them(tmp_path):
    text = "defaults: {shape: [4], kernel: 2, stride: 2, ceil: true}\ncases:\n- op: conv\n- {op: max_pool, filter: 3}"  # fmt: skip
    conv, pool = load(tmp_path, text)
    assert (conv.name, conv.filter, pool.name, pool.filter) == ("c-1", (2,), "c-2", (3,))
    assert pool.ceil


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CONV + "strde: 2", "c.yaml:5: strde: unknown key; did you mean stride?"),
        (CONV + "filter: 3", "c.yaml:5: filter: repeats line 4; keep one of them"),
        (CONV + "kernel: 3", "c.yaml:5: kernel: means the same as filter on line 4"),
        (CONV + "ceil: true", "c.yaml:5: ceil: conv has no such key (it is for max_pool"),
        (CONV + "strides: 0", "c.yaml:5: strides: 0 is out of range; use at least 1"),
        (CONV + "stride: 1.5", "c.yaml:5: stride: '1.5' isn't a whole number"),
        (CONV + "stride: true", "c.yaml:5: stride: 'true' isn't a whole number"),
        (CONV + "stride: (2, 2)", "write a list with brackets and commas"),
        (CONV + "stride: [1, 2]", "c.yaml:5: stride: 2 entries, but the input has 1 spatial axis"),
        (CONV + "stride:", "c.yaml:5: stride: has no value"),
        (CONV + "pad: smae", "c.yaml:5: pad: 'smae' isn't a choice here; did you mean same?"),
        (CONV + "pad: -1", "c.yaml:5: pad: '-1' can't pad"),
        (CONV + "groups: 3", "c.yaml:5: groups: 4 input channels can't form 3 groups"),
        (CONV + "weights: [1]", "c.yaml:5: weights: 1 value, but shape [4, 4, 2] needs 32"),
        (CONV + "bias: [1]", "c.yaml:5: bias: 1 value for 4 output channels"),
        (CONV + "values: [1]", "c.yaml:5: values: belongs under expect"),
        (CONV + "expect:\n  value: [1]", "c.yaml:6: expect.value: unknown key; did you mean values?"),
        (CONV + "expect: [1]", "c.yaml:5: expect: got a list; write {values: [...]}"),
        (CONV + "observed:\n  a:\n    values: [x]", "c.yaml:7: observed.a.values: 'x' isn't a number"),
        (CONV + "dilation: 9", "no output: the window spans 10 cells, and W has 5"),
        (CONV + "cotangent: ones", "c.yaml:5: cotangent: only a gradient has one"),
        (CONV + "format: 2", "c.yaml:5: format: this padcheck reads format 1"),
        (f"```yaml\n{CONV}```", "remove the ``` lines"),
        (CONV.replace("op: ", "op:\xa0"), "no-break spaces"),
        (CONV + "\tstride: 2", "indent with spaces"),
        (CONV + "stride: [2\npad: 1", "c.yaml:5: not valid YAML"),
        (CONV + "---\n" + CONV, "c.yaml:6: a second YAML document"),
        (CONV + "input: !!python/object:os.system x", "c.yaml:5: YAML tags"),
        (CONV.replace("layout: NCW\n", ""), "c.yaml:1: layout: missing, and never guessed"),
        (CONV.replace("NCW", "NCHW"), "c.yaml:3: layout: NCHW names 4 axes, but shape has 3"),
        (CONV.replace("conv", "conv2d"), "c.yaml:1: op: is 2-D, but the input is 1-D"),
        (CONV.replace("conv", "cnov"), "c.yaml:1: op: 'cnov' isn't an op; did you mean conv?"),
        (POOL, "c.yaml:1: stride: missing"),
        (POOL + "stride: 1\ninput: [1e39, 1, 1, 1]", "too large for float32"),
        ("op: pad\npad: 1\nshape: [3, 2]\ninput: [[1, 2, 3], [4, 5, 6]]", "nested as [2, 3]"),
        ("pad: same\ncases:\n- {op: conv, shape: [2], filter: 1}", "c.yaml:1: pad: can't stand beside"),
        ("case:\n- {op: conv}", "c.yaml:1: case: unknown key; did you mean cases?"),
        ("- op: conv", "put cases: above the list"),
        ("# nothing", "holds no case"),
        (b"description: caf\xe9\n", "c.yaml:1: not text"),
        ("defaults: {op: conv, shape: [2], filter: 1}\ncases: [{name: a}, {name: a}]", "'a' is taken"),
    ],
)  # fmt: skip
def test_a_mistake_gets_its_line_key_and_remedy(tmp_path, text, message):
    (problem,) = problems(tmp_path, text)
    assert message in problem


def test_every_problem_is_reported_in_one_pass(tmp_path):
    write(tmp_path / "a.yaml", CONV + "strde: 2\ndilation: 0\ninput: [1]\n")
    write(tmp_path / "deep/b.YML", POOL)
    write(tmp_path / "._a.yaml", "\x00 a resource fork")
    (tmp_path / "empty").mkdir()
    done = padcheck("run", ".", "empty", "gone", "-b", "torhc", cwd=tmp_path)
    places = [line.split(": ")[0] for line in done.stderr.splitlines()]
    assert places[:-1] == ["empty", "gone", "a.yaml:5", "a.yaml:6", "a.yaml:7", "deep/b.YML:1"]
    assert "did you mean torch?" in done.stderr
    assert (done.returncode, done.stdout) == (2, "")


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    "text",
    [
        "op: conv\nshape: [100000, 100000]\nfilter: 1",
        "op: conv\nshape: [4, 4]\nfilter: 1\nstride: 100000\npad: 1000000",
        "op: conv\nshape: [4, 4]\nfilter: 100000\npad: same",
        "op: conv\nshape: [4]\nfilter: 1\nout_channels: 100000000",
        "op: conv_transpose\nshape: [4, 4]\nfilter: 1\nstride: 100000",
        "op: max_pool\nshape: [9000, 9000]\nfilter: 1000\nstride: 1",
        "op: resize\nshape: [4, 4]\nscale: 1e30\nmethod: linear",
        "op: crop_and_resize\nshape: [4, 4]\nboxes: [0, 0, 1, 1]\nsize: 1000000",
        "op: pad\nshape: [4, 4]\npad: 1000000",
        "input: " + "[" * 100_000,
        LAUGHS,
        "#" * (2**24 + 1),
    ],
    ids=lambda text: text[:60],
)
def test_input_past_a_limit_is_refused(tmp_path, text):
    assert "the limit of" in problems(tmp_path, text)[-1]


def test_real_layers_are_within_the_limits(tmp_path):
    text = "op: conv\nshape: [1, 64, 1024, 2048]\nlayout: NCHW\nfilter: 3\npad: 1"
    assert load(tmp_path, text)[0].y_shape == (1, 64, 1024, 2048)

import ast
import sys

import numpy as np
import pytest
from helpers import ROOT, case, reference
from hypothesis import assume, given
from hypothesis import strategies as st
from strategies import windowed_keys

INF, NAN = float("inf"), float("nan")
ROW = {"input": "ramp"}


@pytest.mark.parametrize(
    ("op", "size", "keys", "values"),
    [
        ("conv", 4, {"filter": 2, "weights": [1, 10], "bias": [5]}, [26, 37, 48]),
        ("conv_transpose", 2, {"filter": 1, "stride": 3, "pad": "same", "weights": [1]}, [1, 0, 0, 2, 0, 0]),
        ("conv_transpose", 2, {"filter": 3, "stride": 2, "pad": 1, "output_padding": 1, "weights": [1, 10, 100]}, [10, 102, 20, 200]),
        ("avg_pool", 4, {"filter": 3, "stride": 2, "pad": 1, "ceil": True}, [1.5, 3, 4]),
        ("avg_pool", 4, {"filter": 3, "stride": 2, "pad": 1, "ceil": True, "count_pad": True}, [1, 3, 2]),
        ("pool_unpool", 5, {"filter": 2, "stride": 2}, [0, 2, 0, 4, 0]),
        ("adaptive_avg_pool", 5, {"size": 3}, [1.5, 3, 4.5]),
        ("adaptive_max_pool", 2, {"size": 3}, [1, 2, 2]),
        ("resize", 3, {"size": 2, "method": "area"}, [4 / 3, 8 / 3]),
        ("resize", 2, {"size": 3, "method": "area"}, [1, 1.5, 2]),
        ("resize", 2, {"size": 1, "method": "nearest"}, [2]),
        ("resize", 2, {"size": 1, "method": "nearest", "nearest": "round_down"}, [1]),
        ("resize", 10, {"scale": 0.7, "method": "nearest"}, [1, 3, 4, 6, 7, 8, 10]),
        ("pad", 3, {"pad": [[4, 1]], "mode": "reflect"}, [1, 2, 3, 2, 1, 2, 3, 2]),
    ],
)  # fmt: skip
def test_a_ramp_gives_these_values(op, size, keys, values):
    assert reference(op, [size], **ROW, **keys) == pytest.approx(values)


@pytest.mark.parametrize(
    ("op", "keys", "undefined"),
    [
        ("max_pool", {"input": [1, 2], "filter": 1, "stride": 1, "pad": [[1, 0]]}, [1, 0, 0]),
        ("avg_pool", {"input": [1, 2], "filter": 1, "stride": 1, "pad": [[0, 1]]}, [0, 0, 1]),
        ("max_pool", {"input": [NAN, 2], "filter": 1, "stride": 1}, [1, 0]),
        ("avg_pool", {"input": [NAN, 2], "filter": 1, "stride": 1}, [0, 0]),
        ("pool_unpool", {"input": [3, 3, 1, 0, 5, 2], "filter": 3, "stride": 3}, [1, 1, 0, 0, 0, 0]),
        ("conv", {"input": [1, 2], "weights": [INF], "filter": 1, "pad": [[1, 0]]}, [1, 0, 0]),
        ("avg_pool", {"input": [3e38, 3e38, -3e38, 3e38], "filter": 2, "stride": 2}, [1, 1]),
    ],
)  # fmt: skip
def test_cells_that_nothing_defines(op, keys, undefined):
    made = case(op, [len(keys["input"])], **keys)
    assert made.answer(made.tensors()).undefined.ravel().tolist() == list(map(bool, undefined))


def assert_gradient_matches_finite_differences(made):
    data = made.tensors()
    name = "x" if made.grad == "input" else "w"
    point = getattr(data, name).astype(float)
    direction = np.random.default_rng(0).uniform(-1, 1, point.shape)
    ahead, behind = (
        made.layer().forward(data._replace(**{name: point + step * direction}))
        for step in (1e-4, -1e-4)
    )
    slope = np.vdot((ahead - behind) / 2e-4, data.dy)
    assert np.vdot(made.answer(data).values, direction) == pytest.approx(slope, rel=1e-5, abs=1e-3)


@given(
    windowed_keys(["conv", "conv_transpose", "max_pool", "avg_pool", "lp_pool", "pool_unpool"]),
    st.booleans(),
)
def test_window_gradients_match_finite_differences(keys, of_weights):
    forward = case(**keys)
    assume(forward.has_output and not forward.answer(forward.tensors()).undefined.any())
    grad = "weights" if of_weights and forward.w_shape else "input"
    assert_gradient_matches_finite_differences(forward.changed(grad=grad))


@pytest.mark.parametrize(
    ("op", "keys"),
    [
        ("resize", {"size": [7, 3], "method": "cubic", "antialias": True}),
        ("resize", {"size": [7, 3], "method": "nearest"}),
        ("resize", {"size": [7, 3], "method": "area"}),
        ("crop_and_resize", {"size": 3, "boxes": [[0, 0.2, 1.3, 0.9], [1, 1, 0, 0]]}),
        ("pad", {"pad": [[5, 1], [0, 2]], "mode": "symmetric"}),
        ("pad", {"pad": 1, "value": 3}),
        ("adaptive_max_pool", {"size": [3, 7]}),
        ("adaptive_avg_pool", {"size": [3, 7]}),
    ],
)
def test_other_gradients_match_finite_differences(op, keys):
    made = case(op, [2, 4, 5, 2], layout="NHWC", grad="input", **keys)
    assert_gradient_matches_finite_differences(made)


def test_the_reference_imports_only_numpy():
    core = ("layer", "windows", "sampling", "coordinates", "spread", "lazy")
    ground = [ROOT / f"padcheck/core/{name}.py" for name in core]
    ground += [ROOT / "padcheck/ops/resize/kernels.py", ROOT / "padcheck/ops/conv/transforms.py"]
    paths = [*ground, *ROOT.glob("padcheck/ops/*/reference.py")]
    paths.append(ROOT / "padcheck/ops/pool/tables.py")
    modules = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in paths]
    allowed = {"numpy", *modules}
    for path in paths:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                name = getattr(node, "module", None) or node.names[0].name
                standard = name.partition(".")[0] in sys.stdlib_module_names
                assert standard or name.startswith(tuple(allowed)), f"{path.name} imports {name}"

"""An audit's verdict is that of running the file itself."""

import numpy as np
import onnx.parser
import pytest
from helpers import needs, write
from random_onnx import RandomModel

from padcheck.backends.call import Call
from padcheck.backends.registry import select
from padcheck.core.layer import Tensors
from padcheck.drivers.audit.audit import audit_on, read_audit
from padcheck.drivers.audit.cases import Form
from padcheck.drivers.run import run_on_team
from padcheck.engine.workers.session import no_tick
from padcheck.engine.workers.team import team_of
from padcheck.formats.cases.load import load_cases
from padcheck.formats.cases.write import cases_yaml

pytestmark = pytest.mark.heavy


def real_run(session, content, x):
    code = (
        f"model, inputs = content.tobytes(), {{'x': x}}\n{session.backend.runner}\ny = outputs[0]"
    )
    return next(session.call([Call(code, {"content": np.frombuffer(content, np.uint8), "x": x})]))


def verdict_of_the_file(model, audit, session):
    """With the file's own data, weights and channels. The reference says what is right."""
    outcome = real_run(session, model.proto.SerializeToString(), model.x)
    if outcome.status != "output":
        return outcome.status
    right = model.x.astype(float)
    for merged in audit.plan.merged:
        case = audit.plan.cases.of(merged.layers[0], Form(whole=True, fused=False, typed=False))
        answer = case.answer(Tensors(right, *([model.w, model.bias] if case.w_shape else [])))
        right = np.where(answer.undefined, np.nan, answer.values)
    if outcome.shape != right.shape:
        return "shape"
    right = model.finished(right)
    is_close = (abs(outcome.values - right) <= model.allowed(right)) | np.isnan(right)
    return "ok" if is_close.all() else "value"


def worst(results):
    return next((each.verdict for each in reversed(results) if each.verdict != "ok"), "ok")


@pytest.fixture(scope="module")
def runtime():
    needs("onnxruntime")
    selection = select(["onnxruntime"])
    with team_of(selection.backends, 1, 60) as team:
        yield team, selection


def audited(runtime, path, *shapes):
    """The cases that --out writes must give the same verdicts again."""
    team, selection = runtime
    audit = read_audit(path, shapes)
    run = audit_on(team, audit, selection, no_tick, require_all=False)
    written = write(path.with_suffix(".yaml"), cases_yaml([each.case for each in run.cases]))
    again = run_on_team(load_cases([written]), team, no_tick, close=False)
    first, second = (
        [(r.verdict, r.cause, r.output and r.output.flat()) for e in cases for r in e.results]
        for cases in (run.cases, again)
    )
    assert repr(first) == repr(second)
    return audit, run


def test_random_models_get_the_verdict_of_a_real_run(runtime, tmp_path):
    verdicts = []
    for model in map(RandomModel, range(40)):
        audit, run = audited(runtime, model.saved(tmp_path), "x".join(map(str, model.shape)))
        assert run.unread == [], model.seed
        verdicts.append(worst([each.results[0] for each in run.cases]))
        assert verdicts[-1] == verdict_of_the_file(model, audit, runtime[0].sessions[0]), model.seed
    assert {"ok", "value", "shape"} <= set(verdicts)


def model_file(folder, opset, nodes, inputs="float[1, 1, 4] x", constants=""):
    header = f'<ir_version: 8, opset_import: ["" : {opset}, "com.microsoft" : 1]>'
    text = f"{header}\nmain ({inputs}) => (float y) <{constants}> {{\n{nodes}\n}}"
    model = onnx.parser.parse_model(text.replace(" <> {", " {"))
    model.graph.output[0].type.tensor_type.ClearField("shape")
    onnx.save(model, path := folder / "model.onnx")
    return path


CEIL = "kernel_shape = [3], strides = [2], ceil_mode = 1"
ONE_CONV = "float[1, 1, 3] w = {1, 10, 100}"
OWN_NODES = {
    "a last window outside, before opset 22": (
        17,
        "y = MaxPool <kernel_shape = [1], strides = [2], ceil_mode = 1> (x)",
        "",
        [1, 3, np.nan],
    ),
    "the same, at opset 22": (
        22,
        "y = MaxPool <kernel_shape = [1], strides = [2], ceil_mode = 1> (x)",
        "",
        [1, 3],
    ),
    "VALID with ceil_mode": (19, f'y = MaxPool <{CEIL}, auto_pad = "VALID"> (x)', "", [3]),
    "opset 10's Resize": (10, "y = Resize (x, s)", "float[3] s = {1, 1, 1.5}", [1, 1, 2, 3, 3, 4]),
    "an odd crop before opset 11": (
        10,
        "y = ConvTranspose <strides = [2], output_shape = [8]> (x, w)",
        ONE_CONV,
        [1, 10, 102, 20, 203, 30, 304, 40],
    ),
    "output_shape": (
        11,
        "y = ConvTranspose <strides = [2], output_shape = [8]> (x, w)",
        ONE_CONV,
        [10, 102, 20, 203, 30, 304, 40, 400],
    ),
    "a pad that is fused": (
        19,
        "p = Pad (x, pads)\ny = MaxPool <kernel_shape = [2], strides = [2], ceil_mode = 1> (p)",
        "int64[6] pads = {0, 0, 0, 0, 0, 1}",
        [2, 4, 0],
    ),
}


@pytest.mark.parametrize("name", OWN_NODES)
def test_a_node_is_judged_by_its_own_opsets_text(runtime, tmp_path, name):
    opset, nodes, constants, right = OWN_NODES[name]
    path = model_file(tmp_path, opset, nodes, constants=constants)
    x = np.array([[[1, 2, 3, 4]]], np.float32)
    got = real_run(runtime[0].sessions[0], path.read_bytes(), x).values.ravel()
    truth = "shape" if len(got) != len(right) else "ok" if (got == right).all() else "value"
    each = audited(runtime, path)[1].cases[-1]
    assert each.reference.shape == (1, 1, len(right))
    assert each.results[0].verdict == truth
    assert f"opset={opset}" in cases_yaml([each.case])
    assert each.case.warnings == each.results[0].remarks == ()
    if "before opset 22" in name:
        assert (truth, each.results[0].kind) == ("shape", "unspecified")


QUANTISED_POOLS = [
    f"r = DequantizeLinear (q, s, z)\n[pool] p = AveragePool <{CEIL}, count_include_pad = 1> (r)\no = QuantizeLinear (p, t, z)",
    f"[pool] o = com.microsoft.QLinearAveragePool <{CEIL}, count_include_pad = 1> (q, s, z, t, z)",
]


@pytest.mark.parametrize("pool", QUANTISED_POOLS, ids=["QDQ", "QLinearAveragePool"])
def test_a_quantised_pool_runs_in_its_own_integers(runtime, tmp_path, pool):
    nodes = f"q = QuantizeLinear (x, s, z)\n{pool}\ny = DequantizeLinear (o, t, z)"
    constants = "float s = {0.00390625}, float t = {0.004}, uint8 z = {0}"
    path = model_file(tmp_path, 19, nodes, constants=constants)
    got = real_run(runtime[0].sessions[0], path.read_bytes(), np.full((1, 1, 4), 0.5, np.float32))
    assert got.values.ravel().tolist() == pytest.approx([0.5, 0.332])
    ((case, result),) = audited(runtime, path)[1].mismatches
    assert (case.dtype, case.quant.scale, result.cause) == (
        "uint8",
        2**-8,
        "divisor-counts-overhang",
    )
    assert "y_scale=0.004" in case.call.text


@pytest.mark.parametrize("nothing", ["Dropout (d)", "Cast <to = 1> (d)"])
def test_a_node_that_the_runtime_drops_hides_no_quantisation(runtime, tmp_path, nothing):
    nodes = f"""q = QuantizeLinear (x, s, z)
        d = DequantizeLinear (q, s, z)
        same = {nothing}
        p = AveragePool <kernel_shape = [3], strides = [2], ceil_mode = 1, count_include_pad = 1> (same)
        o = QuantizeLinear (p, s, z)
        y = DequantizeLinear (o, s, z)"""
    path = model_file(tmp_path, 19, nodes, constants="float s = {0.00390625}, uint8 z = {0}")
    got = real_run(runtime[0].sessions[0], path.read_bytes(), np.full((1, 1, 4), 0.5, np.float32))
    assert got.values.ravel().tolist() == pytest.approx([0.5, 0.332], abs=1e-3)
    ((case, result),) = audited(runtime, path)[1].mismatches
    assert (case.dtype, result.cause) == ("uint8", "divisor-counts-overhang")


def test_negative_pads_stop_a_model(runtime, tmp_path):
    nodes = "y = ConvTranspose <strides = [2], pads = [0, -1]> (x, w)"
    path = model_file(tmp_path, 19, nodes, constants="float[1, 1, 1] w = {1}")
    got = real_run(runtime[0].sessions[0], path.read_bytes(), np.ones((1, 1, 4), np.float32))
    run = audit_on(runtime[0], read_audit(path, ()), runtime[1], no_tick, require_all=False)
    assert (got.status, [stop.node for stop in run.stops]) == ("error", ["y"])


@pytest.mark.parametrize("seed", range(4))
def test_a_model_is_said_to_stop_only_where_it_does(runtime, tmp_path, seed):
    """Each is a small U-Net, whose halves fit at some sizes."""
    down = ["MaxPool <kernel_shape = [2], strides = [2]> (x)", "Conv <strides = [3]> (x, w)"][
        seed % 2
    ]
    join = ["Add (x, up)", "Concat <axis = 1> (x, up)", "Reshape (up, pairs)", "MatMul (up, m)"][
        seed
    ]
    nodes = f'low = {down}\nup = Resize (low, "", s)\n[join] y = {join}\nunused = Add (x, w)'
    constants = f"{ONE_CONV}, float[3] s = {{1, 1, {2 + seed % 2}}}, int64[2] pairs = {{-1, 4}}, float[6, 1] m = {{1, 2, 3, 4, 5, 6}}"
    path = model_file(tmp_path, 19, nodes.rpartition("\n")[0], "float[1, 1, W] x", constants)
    sizes = range(2, 10)
    runs = (
        real_run(runtime[0].sessions[0], path.read_bytes(), np.ones((1, 1, n), np.float32))
        for n in sizes
    )
    failing = [size for size, run in zip(sizes, runs, strict=True) if run.status == "error"]
    assert 0 < len(failing) < len(sizes)
    path = model_file(tmp_path, 19, nodes, "float[1, 1, W] x", constants)
    about = read_audit(path, sizes=sizes).about
    assert sorted(size for stop in about.stops for size in stop.sizes) == failing
    assert about.shapes["x"][-1] == min(set(sizes) - set(failing))
    assert about.layers == 2

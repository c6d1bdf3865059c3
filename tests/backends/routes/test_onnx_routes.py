"""The converters that emit ONNX, whose graphs padcheck judges itself."""

import pytest
from helpers import (
    assert_each_is_right_in_one_call,
    case,
    needs,
    padcheck,
    read_json,
    script_agrees_with_verdict,
    values,
    write,
)

from padcheck.backends.call import Call
from padcheck.backends.routes import script
from padcheck.drivers.port.finding import Found
from padcheck.drivers.port.search import find_port
from padcheck.engine.judge import live_result, run_trial
from padcheck.formats.cases.load import case_from_keys
from padcheck.ops.building import build_case_or_chain

pytestmark = pytest.mark.heavy

DIVISOR = case("avg_pool", [2, 2], filter=2, stride=2, divisor=1, input="ramp")
SAME = case("conv", [8], filter=1, stride=4, pad="same", weights=[1], input="ramp")
POOL = {"op": "avg_pool", "filter": 2, "stride": 2, "ceil": True, "count_pad": True}
PAD_THEN_POOL = build_case_or_chain({"shape": [4], "input": "ramp", "steps": [{"op": "pad", "pad": [[0, 1]]}, POOL]})  # fmt: skip
FAULTS = [
    ("torch-onnx", case("adaptive_avg_pool", [5], size=2, export_shape=[4], input="ramp"), [2, 4], [1.5, 3.5], "converter", "kernel_shape=[1, 2]"),
    ("torch-onnx", DIVISOR, [10], [2.5], "converter", "AveragePool("),
    ("torch-onnx", case("resize", [5], method="linear", antialias=True, exclude_outside=True, scale=0.5, input="ramp"), [12 / 7, 3.5], [2, 4], "converter", "Resize("),
    ("torchscript-onnx", DIVISOR, [10], [2.5], "converter", "AveragePool("),
    ("tf2onnx", SAME.changed(export_shape=[12]), [1, 5], [2, 6], "runtime", "auto_pad=SAME_UPPER"),
    ("onnxsim", PAD_THEN_POOL, [1.5, 3.5, 0], [1.5, 3.5], "converter", "pads=[0, 1]"),
    ("onnxsim", SAME, [1, 5], [2, 6], "runtime", "Conv("),
]  # fmt: skip


def result_on(session, made):
    with session.without_measuring():
        return live_result(made, session)


@pytest.mark.parametrize(("backend", "made", "right", "got", "stage", "emitted"), FAULTS)
def test_a_fault_has_its_stage(session_of, backend, made, right, got, stage, emitted):
    result = result_on(session_of(backend), made)
    assert made.answer(made.tensors()).values.ravel() == pytest.approx(right)
    assert (values(result), result.stage, result.kind) == (pytest.approx(got), stage, "bug")
    assert emitted in result.blame.emitted


def test_a_static_export_hides_the_runtimes_fault(session_of):
    assert result_on(session_of("tf2onnx"), SAME).verdict == "ok"


def test_what_the_source_does_itself_is_its_own(session_of):
    result = result_on(session_of("torchscript-onnx"), case("resize", [5, 5], method="nearest", coordinates="asymmetric", nearest="ceil", size=2))  # fmt: skip
    assert (result.stage, result.cause, result.explanation.origin.code_base) == ("source", "nearest-rule", "PyTorch")  # fmt: skip


def test_a_graph_that_cannot_be_judged_is_run_without_the_simplifier(session_of):
    result = result_on(session_of("onnxsim"), case("pool_unpool", [5], filter=2, stride=2))
    assert (result.verdict, result.stage) == ("shape", "runtime")
    assert result.blame.reason.startswith("the result is the same without onnxsim")


def test_a_folded_pad_is_named(session_of):
    assert result_on(session_of("onnxsim"), PAD_THEN_POOL).cause == "pad-folded"


def test_calls_that_are_converted_together_keep_their_own_results(session_of):
    made = [
        case("max_pool", [1, 2, 6, 5 + n], layout="NCHW", filter=2, stride=2) for n in range(11)
    ]
    made.append(case("conv", [1, 2, 5, 5], layout="NCHW", filter=3, out_channels=3, export_shape=[1, 2, 8, 5]))  # fmt: skip
    for backend in ("torch-onnx", "torchscript-onnx", "tf2onnx", "onnxsim"):
        assert_each_is_right_in_one_call(session_of(backend), made)


def test_a_sweeps_tf2onnx_emits_what_the_default_one_does(session_of):
    import onnx

    session = session_of("tf2onnx")
    made = [
        case("conv", [1, 2, 7], layout="NCW", filter=3, stride=2, pad=[[2, 1]]),
        case("conv", [5, 6, 7], layout="DHW", filter=2, pad="same"),
        case("conv", [1, 6, 6, 2], layout="NHWC", filter=2, dilation=2, groups=2),
        case("conv_transpose", [4, 4], filter=3, stride=2, pad="same"),
        case("max_pool", [8], filter=2, stride=1, dilation=2),
        case("avg_pool", [5, 5], filter=2, stride=2, pad="same", export_shape=[8, 5]),
        case("resize", [4, 4], size=7, method="linear"),
    ]
    calls = list(session.spell([(each, each.tensors()) for each in made])[1].values())
    route = session.backend
    written = script.conversion(route.source, route.converters, calls)

    def emitted(prelude):
        code = [
            "from tf2onnx.optimizer.optimizer_base import GraphOptimizerBase as Base",
            f"usual = Base.optimize\n{prelude}\nassert (Base.optimize != usual) == {bool(prelude)}",
            f"{written.code}\nBase.optimize = usual\ny = np.frombuffer(model, np.uint8)",
        ]
        (outcome,) = session.call([Call("\n".join(code), written.constants)])
        graph = onnx.load_from_string(outcome.values.astype("uint8").tobytes()).graph
        makers = {name: node for node in graph.node for name in node.output}
        constants = {c.name: onnx.numpy_helper.to_array(c).tolist() for c in graph.initializer}

        def formula(name):  # The names within a graph are numbered anew for each conversion.
            if (node := makers.get(name)) is None:
                return constants.get(name, name)
            return node.op_type, sorted(map(str, node.attribute)), list(map(formula, node.input))

        return len(graph.node), [formula(output.name) for output in graph.output]

    assert len(calls) == len(made)
    assert emitted(route.converters[0].quick_prelude) == emitted("")


@pytest.mark.parametrize(
    "keys",
    [
        {"call": "nn.Conv2d(2, 3, 3, padding=1, padding_mode='reflect')", "shape": [1, 2, 5, 5]},
        {"call": "nn.MaxPool2d(3, 2, 1)", "shape": [1, 2, 6, 6]},
        {"op": "conv_transpose", "shape": [1, 4, 4, 2], "layout": "NHWC", "filter": 3, "stride": 2, "size": 10},
        {"shape": [1, 2, 7], "layout": "NCW", "steps": [{"op": "conv", "filter": 2}, {"op": "conv", "filter": 3, "pad": 1, "pad_mode": "edge"}]},
    ],
)  # fmt: skip
def test_layers_and_weights_become_a_module(session_of, keys):
    assert run_trial(case_from_keys(keys), session_of("torchscript-onnx")).verdict == "ok"


def test_a_call_that_holds_the_size_is_not_exported_at_another(session_of):
    made = case("conv_transpose", [4], filter=3, stride=2, export_shape=[6])
    result = result_on(session_of("tf2onnx"), made)
    assert (result.verdict, result.obstacle) == ("unsupported", "unchecked")


@pytest.mark.parametrize(("backend", "made"), [("torchscript-onnx", DIVISOR), ("onnxsim", PAD_THEN_POOL)])  # fmt: skip
def test_a_repro_script_is_the_export(session_of, backend, made):
    repro = script_agrees_with_verdict(session_of(backend), made)
    assert ("torch.onnx.export(" in repro.text) != ("onnxsim.simplify(" in repro.text)


def test_a_port_survives_the_converter(session_of):
    found = find_port(DIVISOR, session_of("torchscript-onnx"), 1)
    assert isinstance(found, Found)
    assert "divisor_override" not in found.snippet.code


def test_a_converters_refusal_is_listed_apart(tmp_path):
    needs("torchscript-onnx")
    write(tmp_path / "case.yaml", "{name: uneven, op: adaptive_avg_pool, shape: [5], size: 2}")
    done = padcheck("run", "case.yaml", "-b", "torchscript-onnx+onnxsim", "--json", "out.json", cwd=tmp_path)  # fmt: skip
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "Refusals by converters")
    (result,) = read_json(tmp_path / "out.json")["cases"][0]["results"]
    assert (result["backend"], result["stage"]) == ("torchscript-onnx+onnxsim", "converter")
    assert result["stage_reason"].endswith("torch.onnx.export(dynamo=False) refuses it")


def test_a_dynamic_sweep_gives_each_finding_its_stage(tmp_path):
    needs("onnxsim")
    write(tmp_path / "ranges.yaml", "{op: conv, rank: 1, size: 8, filter: 1, stride: 3..4, dilation: 1, pad: [same]}")  # fmt: skip
    padcheck("sweep", "-b", "onnxsim", "--dynamic", "--space", "ranges.yaml", "--json", "out.json", cwd=tmp_path)  # fmt: skip
    (finding,) = read_json(tmp_path / "out.json")["findings"]
    assert (finding["cause"], finding["stage"]) == ("same-unclamped", "runtime")
    assert finding["case"]["export_shape"] != finding["case"]["shape"]

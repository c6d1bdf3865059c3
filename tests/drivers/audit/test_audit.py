"""padcheck audit, from a model file to its report."""

import subprocess
import sys

import pytest
from helpers import ROOT, needs, padcheck, read_json, write

from padcheck.backends.registry import select
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.audit import read_audit, run_audit
from padcheck.formats.cases.load import load_cases

UNPOOL = ROOT / "examples/unpool.prototxt"
STRIDED = """
<ir_version: 10, opset_import: ["" : 22, "my" : 1]>
main (float[N, 64, H, W] x, float[64, 64, 1, 1] w) => (float y) {
  ["[red]first/conv"] a = Conv <strides = [4, 4], auto_pad = "SAME_UPPER"> (x, w)
  [twin] b = Conv <strides = [4, 4], auto_pad = "SAME_UPPER", dilations = [1, 1], kernel_shape = [1, 1]> (x, w)
  [plain] c = Conv (a, w)
  [odd] y = my.FancyPool (c)
}
"""


@pytest.fixture
def strided(tmp_path):
    """onnxruntime shifts these windows when the width is a multiple of 4."""
    return write(tmp_path / "strided.onnxtxt", STRIDED)


def audited(path, *backends, **options):
    needs(*backends)
    return run_audit(read_audit(path, **options), select(backends))


@pytest.mark.heavy
def test_the_unpool_net_is_flagged_at_the_inner_unpool_only(tmp_path):
    done = padcheck("audit", UNPOOL, "-b", "onnxruntime", "--json", tmp_path / "audit.json")
    assert done.returncode == 1
    results = {
        tuple(case["nodes"]): case["results"][0]
        for case in read_json(tmp_path / "audit.json")["cases"]
    }
    wrong = results.pop(("unpool2",))
    assert (wrong["shape"], wrong["cause"]) == ([1, 1, 15, 15], "unpool-size-guessed")
    assert [result["verdict"] for result in results.values()] == ["ok"] * 3
    assert "1×1×15×15 for 1×1×14×14" in done.stdout
    assert "Port of unpool2 to onnxruntime" in done.stdout


@pytest.mark.heavy
def test_a_layer_that_cant_be_spelled_is_listed_with_a_port_and_is_no_mismatch(strided):
    run = audited(strided, "torch", shapes=["x=1x64x9x9"])
    result = run.cases[0].results[0]
    assert (result.verdict, run.exit_status) == ("unsupported", 0)
    assert "conv2d" in result.hazard.port.code


@pytest.mark.heavy
def test_the_ceil_mode_graph_has_a_partial_last_window():
    (each,) = audited(ROOT / "examples/ceil-mode.onnxtxt", "onnxruntime").cases
    assert (each.nodes, each.reference.shape, each.results[0].verdict) == (
        ("pool",),
        (1, 1, 2, 2),
        "ok",
    )


@pytest.mark.heavy
def test_sizes_find_a_fault_that_the_models_own_size_hides(strided):
    run = audited(strided, "onnxruntime", shapes=["x=1x64x9x9"], sizes=range(7, 14))
    ((case, result),) = run.mismatches
    assert (case.name, result.cause) == ("red-first-conv-at-8", "same-unclamped")
    assert result.hazard.sizes == ((8, 12), (7, 9, 10, 11, 13))
    assert result.hazard.port.code


@pytest.mark.heavy
def test_identical_layers_merge_and_the_cases_become_a_regression_job(tmp_path, strided):
    baseline = ["-b", "onnxruntime", "--baseline", tmp_path / "known.json"]
    audit = ["audit", strided, "--shape", "x=1x64x8x8", *baseline]
    done = padcheck(*audit, "--update-baseline", "--out", tmp_path / "cases")
    assert "4 window layers, 3 compared: 1 mismatch (1 new) in 2 layers." in done.stdout
    assert "In 2 layers: [red]first/conv, twin\n" in done.stdout
    assert "1 layer: padcheck has no case for my.FancyPool\n      odd\n" in done.stdout
    assert [case.name for case in load_cases([tmp_path / "cases"])] == ["red-first-conv", "plain"]
    assert padcheck(*audit, "--strict").returncode == 0
    assert padcheck("run", tmp_path / "cases", *baseline, "--strict").returncode == 0


@pytest.mark.heavy
def test_fewer_channels_leave_the_verdicts_alone(tmp_path):
    nodes, inputs = [], []
    for channels in (19, 40, 64):
        inputs += [f"float[3, {channels}, 8, 8] x{channels}"]
        inputs += [
            f"float[{channels}, {channels}, 1, 1] w{channels}",
            f"float[{channels}, 1, 1, 1] d{channels}",
        ]
        for stride in (3, 4):
            window = (
                f'kernel_shape = [1, 1], strides = [{stride}, {stride}], auto_pad = "SAME_UPPER"'
            )
            for op, more, weights in [
                ("Conv", "", "w"),
                ("Conv", f", group = {channels}", "d"),
                ("MaxPool", "", ""),
                ("AveragePool", "", ""),
            ]:
                operands = f"x{channels}, {weights}{channels}" if weights else f"x{channels}"
                nodes.append(f"y{len(nodes)} = {op} <{window}{more}> ({operands})")
    path = write(
        tmp_path / "many.onnxtxt",
        f"main ({', '.join(inputs)}) => (float y0) {{ {' '.join(nodes)} }}",
    )
    few, every = (
        {
            each.nodes: (each.results[0].verdict, each.results[0].cause)
            for each in audited(path, "onnxruntime", keep_channels=keep).cases
        }
        for keep in (False, True)
    )
    assert few == every
    assert {"ok", "value"} <= {verdict for verdict, _ in few.values()}


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ([], r"axes 0 \(N\), 2 \(H\), 3 \(W\); add, say, --shape x=1x64x224x224"),
        (["xx=1x64x8x8"], "did you mean x"),
        (["x=8x8"], "x has 4 axes"),
        (["x=1x0x8x8"], "write INPUT=1x3x224x224"),
        (["x=1x64x8x8", "x=1x64x9x9"], "given twice"),
    ],
)
@pytest.mark.heavy
def test_a_missing_or_wrong_shape_says_what_to_write(strided, shapes, message):
    with pytest.raises(BadInput, match=message):
        read_audit(strided, shapes)


@pytest.mark.heavy
def test_sizes_stand_in_for_a_shape(strided):
    assert read_audit(strided, sizes=range(5, 7)).shapes["x"] == (1, 64, 5, 5)


def test_every_problem_is_reported_at_once_with_status_2(tmp_path):
    done = padcheck("audit", write(tmp_path / "model.pb", "x"), "-b", "onnxruntim")
    assert done.returncode == 2
    assert ".tflite" in done.stderr
    assert "did you mean onnxruntime" in done.stderr


@pytest.mark.heavy
def test_reading_imports_no_framework():
    script = (
        "import sys, padcheck.drivers.audit.audit, padcheck.backends.litert.model.file, padcheck.backends.onnx.model.file, padcheck.backends.caffe.model.file;"
        "print({'tensorflow', 'ai_edge_litert', 'flatbuffers', 'torch', 'onnxruntime'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("node", "runs"),
    [
        ("AveragePool <kernel_shape = [3], pads = [2, 2]> (b)", False),
        ("GlobalMaxPool (b)", False),
        ("Conv <pads = [1, 1]> (b, w)", False),
        ('Conv <auto_pad = "SAME_UPPER"> (b, w)', False),
        ("Conv <pads = [2, 1]> (b, w)", True),
        ("ConvTranspose (b, w)", True),
    ],
)
def test_an_empty_input_stops_the_model_where_it_stops_the_runtime(tmp_path, node, runs):
    needs("onnxruntime")
    import numpy as np
    import onnx.parser
    import onnxruntime

    text = f"""<ir_version: 10, opset_import: ["" : 19]>
    main (float[1, 1, 8] x) => (float[N, C, W] y) <int64[1] two = {{2}}, float[1, 1, 3] w = {{1, 2, 3}}> {{
      [crop] a = Slice (x, two, two, two)
      b = Relu (a)
      [last] y = {node}
    }}"""
    try:
        session = onnxruntime.InferenceSession(onnx.parser.parse_model(text).SerializeToString())
        ran = bool(session.run(None, {"x": np.zeros((1, 1, 8), np.float32)}))
    except Exception:  # Its errors have no narrower class in common.
        ran = False
    stops = read_audit(write(tmp_path / "m.onnxtxt", text)).about.stops
    reason = "its input, 1×1×0, is empty because crop leaves no cells"
    assert (ran, [stop[:2] for stop in stops]) == (runs, [] if runs else [("last", reason)])

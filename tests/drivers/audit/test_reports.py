"""What an audit says that it compared, and that a model which can't run is a finding."""

import numpy as np
import pytest
from helpers import padcheck, read_json, write
from rich.console import Console
from tflite_files import Tflite, numbers

from padcheck.backends.registry import select_with_functions
from padcheck.drivers.audit.audit import read_audit, run_audit
from padcheck.drivers.baseline import apply_baseline
from padcheck.formats.baseline import Baseline
from padcheck.present.headline import headline
from padcheck.present.terminal.audit import print_audit
from padcheck.present.terminal.view import MOST_LINES, View

pytestmark = pytest.mark.heavy

HEADER = '<ir_version: 10, opset_import: ["" : 19, "my" : 1]>\n'
UNET = f"""{HEADER}main (float[1, 1, W] x) => (float y) <float[3] s = {{1, 1, 2}}> {{
  low = MaxPool <kernel_shape = [2], strides = [2]> (x)
  up = Resize (low, "", s)
  ["<skip>"] y = Concat <axis = 1> (x, up)
}}"""


def test_a_size_at_which_the_model_stops_is_a_finding_in_every_report(tmp_path):
    audit = [
        "audit",
        write(tmp_path / "unet.onnxtxt", UNET),
        "-b",
        "onnxruntime",
        "--sizes",
        "4..7",
    ]
    reports = {kind: tmp_path / kind for kind in ("json", "junit", "markdown", "html")}
    done = padcheck(*audit, *[word for kind in reports for word in (f"--{kind}", reports[kind])])
    assert done.returncode == 1
    assert "2 window layers, 2 compared: the model can't run at 2 of the 4 sizes." in done.stdout
    assert "The model stops at <skip> at sizes 5, 7" in done.stdout
    document = read_json(reports.pop("json"))
    assert document["layers"] == {"total": 2, "compared": 2}
    assert [(stop["node"], stop["sizes"]) for stop in document["cannot_run"]] == [
        ("<skip>", [5, 7])
    ]
    assert 'failures="1"' in reports["junit"].read_text()
    assert all("at sizes 5, 7" in path.read_text() for path in reports.values())

    baseline = ["--baseline", tmp_path / "known.yaml"]
    padcheck(*audit, *baseline, "--update-baseline")
    assert padcheck(*audit, *baseline, "--strict").returncode == 0


def on_kernel(path, function, **options):
    return run_audit(read_audit(path), select_with_functions([function], None), **options)


def global_max(case, x, weights):
    return x.max(axis=2, keepdims=True)


def test_require_all_fails_where_a_layer_wasnt_compared(tmp_path):
    text = f"{HEADER}main (float[1, 1, 4] x) => (float y) {{ a = GlobalMaxPool (x) y = my.OddPool (a) }}"
    path = write(tmp_path / "model.onnxtxt", text)
    run = on_kernel(path, global_max, require_all=True)
    assert headline(run) == "2 window layers, 1 compared: no mismatch in what was compared."
    assert (run.exit_status, run.problems) == (2, ["--require-all: 1 layer was not compared"])


def test_a_fault_that_needs_all_of_a_layers_channels_is_found(tmp_path):
    def loses_channels_past_32(case, x, weights):
        return x.max(axis=2, keepdims=True) * (np.arange(x.shape[1]) < 32)[:, None]

    text = f"{HEADER}main (float[1, 32, 4] x, float[1, 48, 4] z) => (float y) {{ few = GlobalMaxPool (x) y = GlobalMaxPool (z) }}"
    run = on_kernel(write(tmp_path / "model.onnxtxt", text), loses_channels_past_32)
    assert [(each.nodes, each.case.shape[1], each.results[0].verdict) for each in run.cases] == [
        (("few",), 16, "ok"),
        (("y",), 48, "value"),
    ]


def test_a_backend_without_the_layers_type_gets_it_in_float32(tmp_path):
    text = f"{HEADER}main (float16[1, 1, 4] x) => (float16 y) {{ y = GlobalMaxPool (x) }}"
    run = on_kernel(write(tmp_path / "model.onnxtxt", text), global_max)
    assert [(each.case.dtype, each.results[0].verdict) for each in run.cases] == [("float32", "ok")]
    assert run.audited.notes[0].startswith("1 float16 layer ran in float32 on global_max")


OLD_MODEL = f"""{HEADER}main (float[1, 64, 8, 8] x, float[64, 64, 1, 1] w, float[64] b) => (float y) {{
  [first] a = Conv <strides = [4, 4], auto_pad = "SAME_UPPER"> (x, w, b)
  [twin] y = Conv <strides = [4, 4], auto_pad = "SAME_UPPER", group = 1> (x, w)
}}"""
OLD_BASELINE = """\
format: 1
spelling: 2
known:
- case: first
  backend: onnxruntime
  verdict: value
  cause: same-unclamped
  fingerprint: 1x16x2x2 ~430910.4255 ~-365572.6608
"""


def test_a_baseline_from_before_nodes_ran_as_they_stand_still_holds(tmp_path):
    model, known = (
        write(tmp_path / "old.onnxtxt", OLD_MODEL),
        write(tmp_path / "known.yaml", OLD_BASELINE),
    )
    done = padcheck("audit", model, "-b", "onnxruntime", "--baseline", known, "--strict")
    assert (done.returncode, "(0 new, 1 known)" in done.stdout) == (0, True)


def one_row(case, x, weights):
    return np.zeros(977)


def test_a_baseline_with_a_litert_layers_former_name_still_holds(tmp_path):
    model = Tflite((1, 4, 4, 2))
    model.conv(model.x, numbers(2, 1, 1, 2), name="net/re_lu/Relu6;net/stem/convolution")
    run = on_kernel(model.save(tmp_path / "model.tflite"), one_row)
    (entry,) = apply_baseline(run, Baseline())[1].entries
    old = Baseline(entries=[entry.model_copy(update={"case": "net-re_lu-Relu6", "note": "seen"})])
    held, updated = apply_baseline(run, old, strict=True)
    assert held.exit_status == 0
    assert [(each.case, each.note) for each in updated.entries] == [
        ("net-stem-convolution", "seen")
    ]


def test_many_wrong_layers_are_one_row_and_all_are_named_when_verbose(tmp_path):
    nodes = [f"pool{n} = MaxPool <kernel_shape = [{n}]> (x)" for n in range(1, 10)]
    text = f"{HEADER}main (float[1, 1, 12] x) => (float pool1) {{ {' '.join(nodes)} }}"
    run = on_kernel(write(tmp_path / "model.onnxtxt", text), one_row)

    def printed(view):
        with (console := Console(width=80)).capture() as captured:
            print_audit(run, console, view)
        return captured.get()

    short, full = printed(View()), printed(View(verbose=True))
    assert len(short.splitlines()) <= MOST_LINES
    assert (short.count("In 9 layers"), short.count("Layer pool"), full.count("Layer pool")) == (1, 1, 9)  # fmt: skip
    assert "Add -v to see each layer with its port" in short
    assert full.endswith("9 window layers, 9 compared: 9 mismatches in 9 layers.\n")

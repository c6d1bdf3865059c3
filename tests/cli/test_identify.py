import json

import pytest
from helpers import needs, padcheck, read_json, write

from padcheck.formats.cases.load import load_cases

FUNCTIONS = """
    import os, time
    import numpy as np

    def chatty(x):
        print("hello")
        x += 0
        return np.pad(x, [(1, 0), (0, 2)], "reflect")
    def squares(x): return x * x
    def raises(x): raise ValueError("no such device")
    def dies(x): os._exit(3)
    def hangs(x): time.sleep(60)
    def pair(x): return x, x
"""


def identified(folder, source, name, shape, *more):
    write(folder / "f.py", source)
    done = padcheck("identify", f"f.py:{name}", "--shape", shape, "--json", "a.json", *more, cwd=folder)  # fmt: skip
    return done, read_json(folder / "a.json") if (folder / "a.json").exists() else None


@pytest.mark.heavy  # Spelling ONNX's call imports it.
def test_the_answer_is_a_case_that_loads_with_each_frameworks_call(tmp_path):
    done, report = identified(tmp_path, FUNCTIONS, "chatty", "5x6")
    (found,) = load_cases([write(tmp_path / "a.yaml", json.dumps(report["case"]))])
    assert (done.returncode, report["format"], report["near"]) == (0, 1, None)
    assert found.settings() == {"pad": [[1, 0], [0, 2]], "mode": "reflect"}
    assert "F.pad(" in done.stdout
    assert "hello" not in done.stdout


def test_no_answer_is_status_1(tmp_path):
    done, report = identified(tmp_path, FUNCTIONS, "squares", "5x6")
    assert (done.returncode, report["case"]) == (1, None)
    assert "isn't linear" in report["message"]


@pytest.mark.parametrize(
    ("name", "more", "said"),
    [
        ("raises", [], "failed: ValueError: no such device"),
        ("dies", [], "crashed"),
        ("hangs", ["--timeout", "0.3"], "gave no answer in 0.3 s"),
        ("pair", [], "returned a tuple of 2 arrays"),
        ("absent", [], "can't be loaded"),
        ("squares", ["--layout", "NCHW"], "--layout: NCHW names 4 axes"),
        ("squares", ["--json", "f.py"], "would be overwritten"),
    ],
)
def test_bad_input_is_status_2(tmp_path, name, more, said):
    done, report = identified(tmp_path, FUNCTIONS, name, "5x6", *more)
    assert (done.returncode, report) == (2, None)
    assert said in done.stderr


IMPORTS = {
    "torch": "import torch, torch.nn.functional as F\ntorch.manual_seed(0)\nt = torch.from_numpy\nw = torch.randn(3, 2, 3, 3)",
    "opencv": "import cv2",
    "pillow": "from PIL import Image",
}  # fmt: skip


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("backend", "code", "shape", "status", "said"),
    [
        ("torch", "F.avg_pool2d(t(x), 3, 2, 1, ceil_mode=True)", "1x3x16x16", 0, "avg_pool with filter 3, stride 2, pad 1, ceil, count_pad."),
        ("torch", "F.conv_transpose2d(t(x), w, None, 2, 1, 1)", "1x3x9x9", 0, "conv_transpose with filter 3, stride 2, pad 1, out_channels 2, output_padding 1."),
        ("torch", "F.interpolate(t(x), scale_factor=1.7, mode='bicubic')", "1x3x32x32", 0, "resize with scale 1.7, method cubic."),
        ("opencv", "cv2.resize(x[3:30, 5:40], (20, 24))", "37x45x3", 0, "pad [[-3, -7], [-5, -5]], then resize with size [24, 20], method linear."),
        ("opencv", "cv2.GaussianBlur(x, (5, 5), 1.2)", "37x45x3", 0, "conv with filter 5, pad 2, groups 3, out_channels 3, pad_mode reflect."),
        ("pillow", "Image.fromarray(x).resize((20, 24), Image.LANCZOS)", "37x45", 0, "method lanczos3, antialias, exclude_outside."),
        ("pillow", "Image.fromarray(x).resize((21, 35), Image.NEAREST)", "30x14", 1, "tie-rounding"),
        ("pillow", "Image.fromarray(x.astype('uint8')).resize((20, 24))", "37x45x3", 1, "cubic_a -0.5, exclude_outside, but it rounds to whole numbers"),
    ],
)  # fmt: skip
def test_real_functions(tmp_path, backend, code, shape, status, said):
    needs(backend)
    done, report = identified(tmp_path, f"{IMPORTS[backend]}\nf = lambda x: {code}", "f", shape)
    assert done.returncode == status
    assert said in report["message"]

"""padcheck diff, on two models."""

import json

import pytest
from helpers import ROOT, needs, padcheck, read_json, write

from padcheck import api

pytestmark = pytest.mark.heavy

ORIGINAL, PORT = (ROOT / "examples" / f"{name}.onnxtxt" for name in ("original", "port"))
SHAPE = ("--shape", "1x3x24x24")


@pytest.fixture(autouse=True)
def _with_onnx():
    needs("onnxruntime")


def graph(folder, name, nodes, inputs="float[1, 2, 8, 8] x", constants=""):
    return write(folder / f"{name}.onnxtxt", f"g ({inputs}) => (float[?, ?, ?, ?] y) {constants} {{ {nodes} }}")  # fmt: skip


def diffed(folder, *arguments):
    done = padcheck("diff", *arguments, "--json", folder / "diff.json")
    return done, json.loads((folder / "diff.json").read_text())


def test_each_mistake_has_its_cause_its_sizes_and_code_that_mends_it(tmp_path):
    done, found = diffed(tmp_path, ORIGINAL, PORT, *SHAPE, "--sizes", "22..25")
    assert (done.returncode, found["format"], found["compared"], found["unpaired"]) == (1, 1, 4, [])
    assert [(d["a"], d["b"], d["cause"], d["input_size"]) for d in found["differences"]] == [
        ("smooth", "pool1", "divisor-counts-padding", None),
        ("mask", "y", "coordinate-rule", None),
        ("stem", "conv1", "padding-differs", 23),
    ]
    stem = found["differences"][-1]
    assert stem["sizes"] == {"differ": [23, 25], "agree": [22, 24]}
    changes = [each["change"]["says"].split(". ")[0] for each in found["differences"]]
    assert changes == [
        'In B, set auto_pad="SAME_UPPER", and remove pads and count_include_pad',
        'In B, set coordinate_transformation_mode="half_pixel"',
        'In B, set auto_pad="SAME_UPPER", and remove pads, and take out padded',
    ]
    assert "    window 0     p  #  #  ." in done.stdout


def test_a_model_agrees_with_itself_at_every_size(tmp_path):
    done, found = diffed(tmp_path, PORT, PORT, "--sizes", "20..23")
    assert (done.returncode, found["differences"]) == (0, [])
    assert found["sizes"] == {"differ": [], "agree": [20, 21, 22, 23]}
    assert "4 pairs were compared, and none differs" in " ".join(done.stdout.split())


POOL = "y = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> ({})"


def test_a_shape_in_one_layout_serves_a_model_in_the_other(tmp_path):
    first = graph(tmp_path, "first", POOL.format("x"), "float[1, 2, H, W] x")
    last = graph(tmp_path, "last", f"t = Transpose <perm = [0, 3, 1, 2]> (x) {POOL.format('t')}", "float[1, H, W, 2] x")  # fmt: skip
    for shape in ("1x2x8x10", "1x8x10x2"):
        done, found = diffed(tmp_path, first, last, "--shape", shape)
        assert done.returncode == 0
        assert (found["a"]["inputs"], found["b"]["inputs"]) == ("x 1×2×8×10", "x 1×8×10×2")


def test_a_layer_without_a_partner_is_listed_and_can_be_required(tmp_path):
    plain = graph(tmp_path, "plain", f"summed = CumSum (x, axis) {POOL.format('summed')}", constants="<int64 axis = {2}>")  # fmt: skip
    blurred = graph(tmp_path, "blurred", f"blur = AveragePool <kernel_shape = [3, 3], pads = [1, 1, 1, 1]> (x) {POOL.format('blur')}")  # fmt: skip
    done, found = diffed(tmp_path, plain, blurred)
    assert done.returncode == 0
    assert [(each["side"], each["layer"]) for each in found["unpaired"]] == [("b", "blur")]
    assert "1 layer couldn't be compared" in " ".join(done.stdout.split())
    required = padcheck("diff", plain, blurred, "--require-all")
    assert (required.returncode, required.stderr) == (2, "--require-all: 1 layer couldn't be compared\n")  # fmt: skip


def test_lengths_from_a_run_that_differ_are_no_all_clear(tmp_path):
    def net(name, kept):
        nodes = f"""peak = ReduceMax <keepdims = 0> (x) none = Sub (peak, peak) more = Add (none, kept)
            last = Cast <to = 7> (more) steps = Range (zero, last, one) picked = Gather <axis = 3> (x, steps)
            rows = ReduceSum (picked, axes) both = Add (picked, rows) {POOL.format("both")}"""
        constants = f"<float kept = {{{kept}}}, int64 zero = {{0}}, int64 one = {{1}}, int64[1] axes = {{2}}>"
        return write(tmp_path / f"{name}.onnxtxt", f'<ir_version: 8, opset_import: ["" : 17]> g (float[1, 2, 8, 8] x) => (float[?, ?, ?, ?] y) {constants} {{ {nodes} }}')  # fmt: skip

    done, found = diffed(tmp_path, net("long", 6.0), net("short", 4.0), "--require-all")
    assert (done.returncode, found["differences"]) == (2, [])
    assert [(each["side"], each["layer"]) for each in found["unpaired"]] == [("a", "y"), ("b", "y")]
    assert found["unpaired"][0]["reason"].startswith("A's layer gets 8×6 and B's gets 8×4, and no")


def test_a_model_that_alone_cant_run_is_a_difference(tmp_path):
    def net(name, ceil):
        nodes = f"p = MaxPool <kernel_shape = [2, 2], strides = [2, 2], ceil_mode = {ceil}> (x) y = Add (p, other)"  # fmt: skip
        return graph(tmp_path, name, nodes, "float[1, 2, 9, 9] x, float[1, 2, 5, 5] other")

    done, found = diffed(tmp_path, net("up", 1), net("down", 0))
    assert done.returncode == 1
    assert [(d["a"], d["b"], d["cause"]) for d in found["differences"]] == [
        ("p", "p", "ceil-ignored"),
        (None, "y", "cannot-run"),
    ]


def test_a_call_can_be_held_against_its_export(tmp_path):
    exported = graph(tmp_path, "exported", POOL.format("x"), "float[1, 2, 9, 9] x")
    assert api.diff("nn.MaxPool2d(2)", exported).exit_status == 0
    (difference,) = api.diff("nn.MaxPool2d(2, ceil_mode=True)", exported).differences
    assert (difference.b, difference.cause) == ("y", "ceil-ignored")


def test_a_nodes_name_cant_drive_the_terminal(tmp_path):
    odd = graph(tmp_path, "odd", '["a\x1b[2J[red]b"] y = AveragePool <kernel_shape = [2, 2], strides = [2, 2]> (x)')  # fmt: skip
    done = padcheck("diff", graph(tmp_path, "plain", POOL.format("x")), odd)
    assert "a\\x1b[2J[red]b" in done.stdout
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ((ORIGINAL, PORT), "neither model fixes the size of its inputs"),
        ((ORIGINAL, PORT, "--shape", "y=1x3x8x8"), "neither model has an input 'y'"),
        ((ORIGINAL, PORT, "--shape", "1x3x8"), "A: its input image has 4 axes"),
        ((ORIGINAL, PORT, *SHAPE, "--dtype", "uint8"), "--dtype: is for calls and functions"),
        ((ORIGINAL, "missing.onnx"), "missing.onnx: no such file"),
        ((ORIGINAL, PORT, *SHAPE, "--json", PORT), "is an input, and would be overwritten"),
    ],
)
def test_bad_input_is_refused_with_the_reason(arguments, said):
    done = padcheck("diff", *arguments)
    assert done.returncode == 2
    assert said in done.stderr


def test_models_with_nothing_in_common_exit_2(tmp_path):
    pool = graph(tmp_path, "pool", POOL.format("x"))
    conv = graph(tmp_path, "conv", "y = Conv (x, w)", "float[1, 2, 8, 8] x, float[2, 2, 3, 3] w")
    done = padcheck("diff", pool, conv)
    assert done.returncode == 2
    assert "no layer of one model could be compared" in done.stderr
    assert "has no conv, pool" in padcheck("diff", pool, graph(tmp_path, "relu", "y = Relu (x)")).stderr  # fmt: skip


def test_a_float32_scale_gives_the_size_that_it_was_made_from(tmp_path):
    """81 × float32(321 / 81) is 321 in float32, and just below that in float64."""
    inputs = "float[1, 1, 81, 81] x"
    sized = graph(tmp_path, "sized", 'y = Resize <mode = "linear"> (x, , , s)', inputs, "<int64[4] s = {1, 1, 321, 321}>")  # fmt: skip
    scaled = graph(tmp_path, "scaled", 'y = Resize <mode = "linear"> (x, , s)', inputs, "<float[4] s = {1, 1, 3.9629629, 3.9629629}>")  # fmt: skip
    assert padcheck("diff", sized, scaled, "--require-all").returncode == 0
    assert padcheck("audit", scaled, "-b", "onnxruntime", "--require-all").returncode == 0


def test_tf2onnxs_space_to_batch_is_a_dilated_layer(tmp_path):
    """With its crop as a sum on constants, which is how a dynamic size is exported."""
    inputs = "float[1, 1, 9, 9] x"
    blocks = """padded = Pad (x, pads)
        turned = Transpose <perm = [1, 0, 2, 3]> (padded)
        split = SpaceToDepth <blocksize = 2> (turned)
        images = Transpose <perm = [1, 0, 2, 3]> (split)
        pooled = MaxPool <kernel_shape = [2, 2]> (images)
        back = Transpose <perm = [1, 0, 2, 3]> (pooled)
        whole = DepthToSpace <blocksize = 2> (back)
        starts, ends = Split (bounds, halves)
        y = Slice (whole, starts, ends, axes)"""
    constants = (
        "<int64[8] pads = {0, 0, 0, 0, 0, 0, 1, 1}, int64[4] bounds = {0, 0, 7, 7},"
        " int64[2] halves = {2, 2}, int64[2] axes = {2, 3}>"
    )
    port = graph(tmp_path, "port", blocks, inputs, constants)
    same = graph(tmp_path, "same", "y = MaxPool <kernel_shape = [2, 2], dilations = [2, 2]> (x)", inputs)  # fmt: skip
    other = graph(tmp_path, "other", "y = MaxPool <kernel_shape = [3, 3]> (x)", inputs)
    assert padcheck("diff", same, port, "--require-all").returncode == 0
    said = " ".join(padcheck("diff", other, port).stdout.split())
    assert "replace this layer, padded, y and the ops that move its cells into the batch" in said


def changes(tmp_path, a, b):
    padcheck("diff", a, b, "--json", tmp_path / "diff.json")
    return [each["change"]["says"] for each in read_json(tmp_path / "diff.json")["differences"]]


def test_a_crop_and_a_pad_after_a_relu_become_the_layers_own_padding(tmp_path):
    inputs = "float[1, 1, 8] x, float[1, 1, 2] w"
    original = """whole = Conv <pads = [1, 1]> (x, w)
        causal = Slice (whole, start, end, axis)
        active = Relu (causal)
        padded = Pad (active, pads)
        y = MaxPool <kernel_shape = [3], strides = [2]> (padded)"""
    constants = "<int64[1] start = {0}, int64[1] end = {8}, int64[1] axis = {2}, int64[6] pads = {0, 0, 1, 0, 0, 1}>"  # fmt: skip
    port = """conv = Conv <pads = [0, 1]> (x, w)
        active = Relu (conv)
        y = MaxPool <kernel_shape = [3], strides = [2], ceil_mode = 1> (active)"""
    conv, pool = changes(tmp_path, graph(tmp_path, "a", original, inputs, constants), graph(tmp_path, "b", port, inputs))  # fmt: skip
    assert conv.startswith("In B, set pads=[1, 0]. On onnxruntime: checked")
    assert pool.startswith("In B, set pads=[1, 1], and remove ceil_mode. On onnxruntime: checked")


@pytest.mark.parametrize(
    ("header", "ending"),
    [
        ('<ir_version: 5, opset_import: ["" : 10]>', "B is at opset 10, and this is written for 11, so raise it."),
        ("", "other sizes."),
    ],
)  # fmt: skip
def test_a_change_is_run_at_the_nearest_opset_and_says_if_that_is_higher(tmp_path, header, ending):
    pool = "g (float[1, 1, 8] x) => (float[1, 1, ?] y) {{ y = MaxPool <kernel_shape = [3], pads = {}> (x) }}"  # fmt: skip
    a, b = (write(tmp_path / f"{n}.onnxtxt", header + pool.format([n, 2 - n])) for n in (0, 1))
    (says,) = changes(tmp_path, a, b)
    assert "On onnxruntime: checked" in says
    assert says.endswith(ending)


def test_a_size_that_follows_from_the_input_does_so_in_the_change(tmp_path):
    doubled = """shape = Shape (x)
        sizes = Mul (shape, two)
        y = Resize <mode = "linear"> (x, , , sizes)"""
    inputs = "float[1, 1, H, W] x"
    a = graph(tmp_path, "a", doubled, inputs, "<int64[4] two = {1, 1, 2, 2}>")
    b = graph(tmp_path, "b", "y = Resize (x, , s)", inputs, "<float[4] s = {1, 1, 2, 2}>")
    said = " ".join(padcheck("diff", a, b, "--shape", "1x1x7x7").stdout.split())
    assert "checked at 7×7 and 2 other sizes" in said
    assert "its output is 14×14" not in said


def test_a_forgotten_last_layer_is_a_difference(tmp_path):
    first = "pooled = MaxPool <kernel_shape = [3, 3]> (x)\n"
    a = graph(tmp_path, "a", first + "y = AveragePool <kernel_shape = [2, 2], strides = [2, 2]> (pooled)")  # fmt: skip
    done = padcheck("diff", a, graph(tmp_path, "b", first + "y = Relu (pooled)"), "--json", tmp_path / "d.json")  # fmt: skip
    (found,) = read_json(tmp_path / "d.json")["differences"]
    assert (done.returncode, found["a"], found["b"], found["cause"]) == (1, "y", None, "layer-missing")  # fmt: skip
    assert "A's output is 1×2×3×3 and B's is 1×2×6×6." in done.stdout


def test_a_size_or_a_shape_that_neither_model_takes_is_no_all_clear(tmp_path):
    nodes = """half = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (x)
        whole = Resize (half, , scales)
        y = Concat <axis = 1> (x, whole)"""
    net = graph(tmp_path, "net", nodes, "float[1, 2, H, W] x", "<float[4] scales = {1, 1, 2, 2}>")
    assert padcheck("diff", net, net, "--shape", "1x2x8x8").returncode == 0
    for shape, said in [("1x2x9x9", "neither model can run"), ("1x3x8x8", "use 1×2×8×8")]:
        done = padcheck("diff", net, net, "--shape", shape)
        assert (done.returncode, said in done.stderr) == (2, True)


def test_a_stray_pad_is_only_taken_out(tmp_path):
    pool = "y = AveragePool <kernel_shape = [2, 2]> ({})"
    pads = "<int64[8] pads = {0, 0, 1, 0, 0, 0, 0, 0}>"
    b = graph(tmp_path, "b", f"stray = Pad (x, pads) {pool.format('stray')}", constants=pads)
    assert changes(tmp_path, graph(tmp_path, "a", pool.format("x")), b) == ["In B, take out stray."]


def test_a_pad_that_another_layer_reads_is_only_to_be_skipped(tmp_path):
    nodes = """padded = Pad (x, pads)
        first = MaxPool <kernel_shape = [2, 2]> ({})
        y = AveragePool <kernel_shape = [2, 2]> (padded)"""
    pads = "<int64[8] pads = {0, 0, 1, 0, 0, 0, 0, 0}>"
    a, b = (graph(tmp_path, name, nodes.format(name), constants=pads) for name in ("x", "padded"))
    (says,) = changes(tmp_path, a, b)
    assert says.endswith("Other ops read from padded too, so only this layer should skip that.")


def test_a_quantised_pad_is_right_with_the_nearest_integer_and_its_change_names_that(tmp_path):
    constants = "<float s = {0.1}, float real = {1.04}, uint8 z = {128}, uint8 nearest = {138}, int64[8] p = {0, 0, 1, 1, 0, 0, 1, 1}>"  # fmt: skip
    nodes = "q = QuantizeLinear (x, s, z) padded = Pad (q, p{}) y = DequantizeLinear (padded, s, z)"
    a = graph(tmp_path, "a", "y = Pad (x, p, real)", constants=constants)
    assert changes(tmp_path, a, graph(tmp_path, "b", nodes.format(", nearest"), constants=constants)) == []  # fmt: skip
    (says,) = changes(tmp_path, a, graph(tmp_path, "c", nodes.format(""), constants=constants))
    assert says.endswith("must be given as v / 0.1 + 128, and 0 as 128.")

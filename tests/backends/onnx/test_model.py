"""The ONNX reader: which layers it finds, at which sizes, and what it refuses."""

import onnx
import pytest
from helpers import ROOT, write
from models import LIGHT, cases_of, layers_of, widths

from padcheck.backends.model import output_shape
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.audit import read_audit

pytestmark = pytest.mark.heavy

HEADER = '<ir_version: 10, opset_import: ["" : 19, "my" : 1]>\n'
POOL = "MaxPool <kernel_shape = [2, 2], strides = [2, 2]>"


@pytest.fixture
def graph(tmp_path):
    def written(nodes, inputs="float[1, 2, 8, 8] x", after=""):
        text = f"{HEADER}main ({inputs}) => (float y) {{\n{nodes}\n}}\n{after}"
        return write(tmp_path / "model.onnxtxt", text)

    return written


@pytest.mark.parametrize("path", sorted(LIGHT.glob("*.onnx")), ids=lambda path: path.stem)
def test_a_light_models_layers_have_the_shapes_that_onnx_infers(path):
    inferred = onnx.shape_inference.infer_shapes(onnx.load(path)).graph
    shapes = {
        v.name: [d.dim_value for d in v.type.tensor_type.shape.dim]
        for v in (*inferred.value_info, *inferred.output)
    }
    nodes = [node for node in inferred.node if node.op_type.endswith(("Conv", "Pool"))]
    layers = layers_of(path)
    assert layers.unread == []
    assert [list(output_shape(keys)) for _, keys, *_ in layers.read] == [
        shapes[node.output[0]] for node in nodes
    ]


@pytest.mark.parametrize("suffix", [".onnx", ".onnxtxt", ".textproto", ".prototxt"])
def test_every_form_of_onnx_reads_alike(tmp_path, suffix):
    example = ROOT / "examples/ceil-mode.onnxtxt"
    model = onnx.parser.parse_model(example.read_text())
    path = tmp_path / f"model{suffix}"
    if suffix == ".onnx":
        path.write_bytes(model.SerializeToString())
    else:
        text = example.read_text() if suffix == ".onnxtxt" else str(model)
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    (case,) = cases_of(path).values()
    assert (case.op, case.shape, case.filter, case.ceil) == ("max_pool", (1, 1, 4, 4), (3, 3), True)


def test_sizes_after_a_disputed_layer_are_the_references(graph):
    # At this opset ONNX's own inference keeps a window that starts outside, and says 3.
    path = graph(
        f"p = MaxPool <kernel_shape = [2, 2], strides = [2, 2], pads = [1, 1, 1, 1], ceil_mode = 1> (x)\nr = Relu (p)\ny = {POOL} (r)",
        "float[1, 1, 3, 3] x",
    )
    assert widths(path) == [("p", 3), ("y", 2)]


def test_sizes_and_pads_that_the_graph_computes_are_followed(graph):
    path = graph(
        """
        two = Constant <value_ints = [2]> ()
        zero = Constant <value = int64[1] {0}> ()
        shape = Shape (x)
        head = Slice (shape, zero, two)
        tail = Shape <start = 2> (x)
        doubled = Mul (tail, two)
        sizes = Concat <axis = 0> (head, doubled)
        big = Resize <mode = "linear"> (x, "", "", sizes)
        odd = Mod (tail, two)
        pads = Concat <axis = 0> (zero, zero, zero, zero, zero, zero, odd)
        y = Pad <mode = "reflect"> (big, pads)
        """,
        "float[N, 3, H, W] x",
    )
    cases = cases_of(path, "x=1x3x5x6")
    assert cases["big"].size == (10, 12)
    assert (cases["y"].shape, cases["y"].pad) == ((1, 3, 10, 12), ((0, 1), (0, 0)))


def test_layers_in_branches_and_functions_are_found(graph):
    path = graph(
        f"""
        [first] a = my.shrink <step = [2, 2]> (x)
        [second] b = my.shrink <step = [1, 1]> (a)
        c = If (flag) <
            then_branch = t () => (float yes) {{ yes = {POOL} (b) }},
            else_branch = e () => (float no) {{ no = AveragePool <kernel_shape = [3, 3]> (b) }}>
        y = GlobalMaxPool (c)
        """,
        "float[1, 2, 8, 8] x, bool flag",
        '<domain: "my", opset_import: ["" : 19]> shrink <step> (i) => (o) { o = MaxPool <kernel_shape = [1, 1], strides: ints = @step> (i) }',
    )
    assert widths(path) == [("first/o", 8), ("second/o", 4), ("yes", 4), ("no", 4), ("y", 2)]


def test_a_loop_is_followed_as_far_as_its_count_is_known(graph):
    loop = f"""
        last = Loop (n, "", x) <body = b (int64 i, bool go, float s) => (bool on, float inner) {{
            on = Identity (go)
            inner = {POOL} (s) }}>
        y = GlobalMaxPool (last)"""
    counted = graph(f"n = Constant <value_int = 2> (){loop}")
    assert widths(counted) == [("inner", 8), ("inner", 4), ("y", 2)]
    open_ended = graph(loop, "float[1, 2, 8, 8] x, int64 n")
    assert widths(open_ended) == [("inner", 8)]
    assert [node for node, _ in layers_of(open_ended).unread] == ["last", "y"]


def test_a_scans_body_sees_one_slice(graph):
    scan = f"all = Scan (x) <num_scan_inputs = 1, body = b (float s) => (float o) {{ o = {POOL} (s) }}>"
    path = graph(f"{scan}\ny = GlobalMaxPool (all)", "float[5, 1, 2, 8, 8] x")
    assert [case.shape for case in cases_of(path).values()] == [(1, 2, 8, 8), (5, 1, 2, 4, 4)]


def test_quantised_convs_are_read_for_their_geometry(graph):
    path = graph(
        'q = QLinearConv <strides = [2, 2], auto_pad = "SAME_UPPER"> (x, s, z, w, s, z, s, z)\ny = ConvInteger (q, w)',
        "uint8[1, 2, 9, 9] x, uint8[2, 2, 3, 3] w, float s, uint8 z",
    )
    assert [(c.shape[-1], c.pad == "same") for c in cases_of(path).values()] == [
        (9, True),
        (5, False),
    ]


def test_an_unpool_pairs_with_its_pool_and_restores_that_size(graph):
    path = graph(
        f"p, i = {POOL} (x)\nu = MaxUnpool <kernel_shape = [2, 2], strides = [2, 2]> (p, i)\ny = GlobalMaxPool (u)",
        "float[1, 1, 7, 7] x",
    )
    assert [(c.op, c.shape[-1]) for c in cases_of(path).values()] == [
        ("max_pool", 7),
        ("pool_unpool", 7),
        ("adaptive_max_pool", 7),
    ]


def test_unread_layers_are_listed_with_the_node_that_lost_the_shape(graph):
    path = graph(
        f'a = my.Mystery (x)\nb = {POOL} (a)\nc = my.FancyPool (x)\ny = Resize (x, "", scales)',
        "float[1, 2, 8, 8] x, float[4] scales",
    )
    assert layers_of(path).unread == [
        ("b", "its input's shape isn't known after a (my.Mystery)"),
        ("c", "padcheck has no case for my.FancyPool"),
        ("y", "its scales input is computed while the model runs"),
    ]


def test_external_weights_are_not_needed(tmp_path, graph):
    model = onnx.parser.parse_model(graph("y = Conv (x, w)").read_text())
    weights = model.graph.initializer.add(name="w", dims=[4, 2, 3, 3], data_type=1, data_location=1)
    weights.external_data.add(key="location", value="absent.bin")
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    assert cases_of(tmp_path / "model.onnx")["y"].w_shape == (4, 2, 3, 3)


def test_a_function_that_calls_itself_is_refused(graph):
    path = graph(
        "y = my.again (x)",
        after='<domain: "my", opset_import: ["my" : 1]> again (i) => (o) { o = my.again (i) }',
    )
    with pytest.raises(BadInput, match="nest past the limit of 32"):
        read_audit(path)


def test_a_layer_keeps_the_attributes_that_a_case_has_keys_for(graph):
    path = graph(
        """
        sizes = Constant <value_ints = [6, 4]> ()
        scales = Constant <value_floats = [1.0, 1.0, 1.7, 1.7]> ()
        fit = Resize <axes = [2, 3], keep_aspect_ratio_policy = "not_larger"> (x, "", "", sizes)
        even = Resize <coordinate_transformation_mode = "half_pixel_symmetric"> (fit, "", scales)
        up = ConvTranspose <strides = [2, 2], output_shape = [12, 12]> (even, w)
        y = CenterCropPad <axes = [2, 3]> (up, sizes)
        """,
        "float[1, 2, 8, 8] x, float[2, 2, 3, 3] w",
    )
    fit, even, up, crop = cases_of(path).values()
    assert (fit.keep_aspect, fit.size, fit.y_shape[2:]) == ("not_larger", (6, 4), (4, 4))
    assert (even.coordinates, even.y_shape[2:]) == ("half_pixel_symmetric", (6, 6))
    assert (up.size, up.pad) == ((12, 12), ((1, 1), (1, 1)))
    assert crop.pad == ((-3, -3), (-4, -4))


def test_a_constant_in_an_external_file_is_not_called_computed(tmp_path, graph):
    model = onnx.parser.parse_model(graph('y = Resize (x, "", scales)').read_text())
    scales = model.graph.initializer.add(name="scales", dims=[4], data_type=1, data_location=1)
    scales.external_data.add(key="location", value="absent.bin")
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    assert layers_of(tmp_path / "model.onnx").unread == [
        ("y", "its scales input is in an external file, which padcheck doesn't open")
    ]


@pytest.mark.parametrize(
    ("axis", "notes"),
    [(1, ()), (3, ("1 slice of a spatial axis is neither checked nor counted: y.",))],
)
def test_an_audit_names_the_crops_that_are_slices(graph, axis, notes):
    path = graph(
        f"""
        start = Constant <value_ints = [1]> ()
        end = Constant <value_ints = [99]> ()
        axis = Constant <value_ints = [{axis}]> ()
        p = {POOL} (x)
        y = Slice (p, start, end, axis)
        """
    )
    assert read_audit(path).about.notes == notes

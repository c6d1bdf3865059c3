"""Each format's reader: which layers it finds, at which sizes, and what it refuses."""

import random
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import ROOT, needs, write

from padcheck.backends import model_files as load
from padcheck.backends.litert.model.codes import BROADCAST, KEEP_SHAPE, NAMES, REDUCE
from padcheck.backends.model import case_of, output_shape
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.audit import read_audit

LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"
HEADER = '<ir_version: 10, opset_import: ["" : 19, "my" : 1]>\n'
POOL = "MaxPool <kernel_shape = [2, 2], strides = [2, 2]>"


def layers_of(path, *shapes):
    return load.load_model(path).layers(read_audit(path, shapes).shapes)


def cases_of(path, *shapes):
    layers = layers_of(path, *shapes)
    assert layers.unread == []
    return {node: case_of(keys) for node, keys in layers.read}


def widths(path, *shapes):
    return [(node, case_of(keys).x_shape[-1]) for node, keys in layers_of(path, *shapes).read]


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
    assert [list(output_shape(keys)) for _, keys in layers.read] == [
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
        ("b", "its input's shape isn't known after a (Mystery)"),
        ("c", "padcheck has no case for FancyPool"),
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


OLD_CAFFE = """
input: "data" input_dim: 10 input_dim: 3 input_dim: 33 input_dim: 33
layers { name: "conv" type: CONVOLUTION bottom: "data" top: "conv"
         convolution_param { num_output: 4 kernel_h: 3 kernel_w: 5 stride: 2 pad_w: 2 } }
layers { name: "relu" type: RELU bottom: "conv" top: "conv" }  # In place.
layers { name: "both" type: CONCAT bottom: "conv" bottom: "conv" top: "both" }
layers { name: "pool" type: POOLING bottom: "both" top: "pool"
         pooling_param { pool: AVE kernel_size: 3 stride: 2 pad: 1 } }
layers { name: "up" type: DECONVOLUTION bottom: "pool" top: "up"
         convolution_param: < num_output: 8, group: 8, kernel_size: [4, 4], stride: 2 > }
layers { name: "random" type: POOLING bottom: "up" top: "random"
         pooling_param { pool: STOCHASTIC kernel_size: 2 } }
"""


def test_an_old_caffe_net_is_read_and_its_pools_round_up(tmp_path):
    layers = layers_of(write(tmp_path / "net.prototxt", OLD_CAFFE))
    shapes = {node: output_shape(keys) for node, keys in layers.read}
    assert shapes == {"conv": (10, 4, 16, 17), "pool": (10, 8, 9, 9), "up": (10, 8, 20, 20)}
    assert case_of(layers.read[1].keys).count_pad
    assert layers.unread == [("random", "padcheck has no case for STOCHASTIC pooling")]


def test_the_outer_unpool_is_read_at_its_right_size():
    assert widths(ROOT / "examples/unpool.prototxt") == [
        ("pool1", 56),
        ("pool2", 14),
        ("unpool2", 14),
        ("unpool1", 56),
    ]


@pytest.fixture
def schema():
    needs("litert")
    from ai_edge_litert import schema_py_generated

    return schema_py_generated


def tflite_chain(fb):
    """A model in which each op feeds the next, and no two axes are treated alike."""
    import flatbuffers

    tensors, buffers, codes, operators = [], [fb.BufferT()], [], []

    def tensor(name, constant=None):
        if constant is None:
            tensors.append(fb.TensorT([1, 1, 1, 1], name=name))
        else:
            buffers.append(fb.BufferT(np.frombuffer(constant.tobytes(), np.uint8)))
            kind = getattr(fb.TensorType, constant.dtype.name.upper())
            tensors.append(fb.TensorT(list(constant.shape), kind, len(buffers) - 1, name))
        return len(tensors) - 1

    def op(name, options, *operands, integers=False):
        inputs = [each if isinstance(each, int) else tensor("constant", each) for each in operands]
        code = getattr(fb.BuiltinOperator, name)
        codes.append(fb.OperatorCodeT(min(code, 127), builtinCode=code))
        kind = getattr(fb.BuiltinOptions, type(options).__name__[:-1])
        operators.append(fb.OperatorT(len(codes) - 1, inputs, [tensor(name)], kind, options))
        tensors[-1].type = fb.TensorType.INT32 if integers else fb.TensorType.FLOAT32
        return len(tensors) - 1

    def ones(*shape):
        return np.ones(shape, np.float32)

    def ints(*values):
        return np.array(values, np.int32)

    x = tensor("image")
    tensors[x].shape, tensors[x].shapeSignature = [1, 1, 1, 2], [1, -1, -1, 2]
    x = op(
        "CONV_2D",
        fb.Conv2DOptionsT(strideH=2, strideW=1, dilationWFactor=2),
        x,
        ones(4, 3, 2, 2),
        ones(4),
    )
    x = op("RELU", fb.NegOptionsT(), x)
    x = op("MIRROR_PAD", fb.MirrorPadOptionsT(mode=1), x, ints([0, 0], [1, 0], [0, 2], [0, 0]))
    x = op(
        "DEPTHWISE_CONV_2D",
        fb.DepthwiseConv2DOptionsT(1, 2, 1, 2, dilationHFactor=2),
        x,
        ones(1, 2, 3, 8),
        ones(8),
    )
    size = op("SHAPE", fb.ShapeOptionsT(fb.TensorType.INT32), x, integers=True)
    size = op(
        "STRIDED_SLICE", fb.StridedSliceOptionsT(), size, ints(1), ints(3), ints(1), integers=True
    )
    size = op("MUL", fb.MulOptionsT(), size, ints(2, 3), integers=True)
    x = op("RESIZE_BILINEAR", fb.ResizeBilinearOptionsT(alignCorners=True), x, size)
    x = op("CONCATENATION", fb.ConcatenationOptionsT(axis=-1), x, x)
    x = op(
        "AVERAGE_POOL_2D", fb.Pool2DOptionsT(strideH=2, strideW=3, filterHeight=3, filterWidth=2), x
    )
    x = op(
        "RESIZE_NEAREST_NEIGHBOR",
        fb.ResizeNearestNeighborOptionsT(halfPixelCenters=True),
        x,
        ints(4, 5),
    )
    x = op(
        "TRANSPOSE_CONV",
        fb.TransposeConvOptionsT(strideH=2, strideW=3),
        ints(1, 7, 15, 2),
        ones(2, 3, 4, 16),
        x,
    )
    builder = flatbuffers.Builder()
    builder.Finish(
        fb.ModelT(3, codes, [fb.SubGraphT(tensors, [0], [x], operators)], buffers=buffers).Pack(
            builder
        ),
        b"TFL3",
    )
    return bytes(builder.Output())


def test_a_tflite_models_cases_compute_what_litert_does(tmp_path, schema):
    from ai_edge_litert.interpreter import Interpreter

    (path := tmp_path / "chain.tflite").write_bytes(tflite_chain(schema))
    cases = cases_of(path, "1x11x12x2")
    x = np.random.default_rng(0).normal(size=(1, 11, 12, 2)).astype(np.float32)
    interpreter = Interpreter(str(path))
    interpreter.resize_tensor_input(0, x.shape)
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, x)
    interpreter.invoke()
    between = {
        "CONV_2D": lambda y: np.maximum(y, 0),
        "RESIZE_BILINEAR": lambda y: np.concatenate([y, y], -1),
    }
    for node, case in cases.items():
        data = case.tensors()._replace(
            x=case.from_layout(x), w=case.w_shape and np.ones(case.w_shape)
        )
        x = case.in_layout(case.answer(data).values) + node.endswith("CONV_2D")
        x = between.get(node, lambda y: y)(x)
    assert len(cases) == 7
    np.testing.assert_allclose(
        x, interpreter.get_tensor(interpreter.get_output_details()[0]["index"]), rtol=1e-4
    )


def test_tflites_op_codes_are_the_schemas(schema):
    known = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    assert all(NAMES.get(code, name) == name for code, name in known.items())
    assert set(known.values()) >= KEEP_SHAPE | BROADCAST | REDUCE


def whole_file(suffix, request):
    if suffix == ".tflite":
        return tflite_chain(request.getfixturevalue("schema"))
    files = {
        ".onnx": LIGHT / "light_bvlc_alexnet.onnx",
        ".onnxtxt": ROOT / "examples/ceil-mode.onnxtxt",
    }
    return files[suffix].read_bytes() if suffix in files else OLD_CAFFE.encode()


@pytest.mark.parametrize("suffix", [".onnx", ".onnxtxt", ".tflite", ".prototxt"])
def test_truncated_and_foreign_files_are_refused(tmp_path, request, suffix):
    whole, path = whole_file(suffix, request), tmp_path / f"model{suffix}"
    cuts = [whole[: len(whole) * tenths // 10] for tenths in (0, 3, 5, 9)]
    for content in [
        *cuts,
        b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        b"<!DOCTYPE html><p>404",
        b"g{" * 9999,
    ]:
        path.write_bytes(content)
        with pytest.raises(BadInput, match="can't be audited: it"):
            read_audit(path)


@pytest.mark.parametrize("suffix", [".onnx", ".onnxtxt", ".tflite", ".prototxt"])
def test_a_damaged_file_is_read_or_refused(tmp_path, request, suffix):
    whole, path, chance = whole_file(suffix, request), tmp_path / f"model{suffix}", random.Random(0)
    endings = set()
    for _ in range(150):
        content = bytearray(whole)
        content[chance.randrange(len(whole))] = chance.choice(b"\x00\x01\x7f\xff09-x}")
        path.write_bytes(content)
        try:
            read_audit(path, ["1x11x12x2"] * (suffix == ".tflite"))
            endings.add("read")
        except BadInput:
            endings.add("refused")
    assert endings == {"read", "refused"}


@pytest.mark.parametrize("suffix", load.FORMATS)
def test_an_oversize_file_is_refused_with_the_limit(tmp_path, suffix):
    with (path := tmp_path / f"model{suffix}").open("wb") as file:
        file.truncate(load.FORMATS[suffix][1] + 1)
    with pytest.raises(BadInput, match=r"past the limit of [\d,]+ MiB"):
        read_audit(path)

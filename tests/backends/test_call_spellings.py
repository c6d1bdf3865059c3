"""The ways in which people write a call, and what padcheck says of those that it doesn't read."""

import re
from dataclasses import replace

import pytest
from pasting import Sample, causes_among, pasted, problem_with

from padcheck.backends.calls.syntax import parse_call
from padcheck.backends.onnx.opsets import opsets_of
from padcheck.engine.judge import live_result

IMAGE = [1, 6, 6, 2]
PLANE = [6, 6]
PADS = "[[0, 0], [1, 2], [0, 1], [0, 0]]"
RAW_POOL = "raw_ops.MaxPool(input=x, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding='SAME')"


@pytest.mark.parametrize(
    ("written", "plain", "shape"),
    [
        ("model.add(Conv2D(4, 3))", "layers.Conv2D(4, 3)", IMAGE),
        ("self.net.add(layers.MaxPool2D(2))", "layers.MaxPool2D(2)", IMAGE),
        ("model.add(tf.layers.maxPooling2d({poolSize: 2}));", "tfjs.layers.maxPooling2d({poolSize: 2})", IMAGE),
        ("keras.Sequential([layers.MaxPool2D(2)], name='stem')", "layers.MaxPool2D(2)", IMAGE),
        ("nn.Sequential(nn.MaxPool2d(2))(self.x)", "nn.MaxPool2d(2)", IMAGE),
        ("(0-2): 3 x MaxPool2d(kernel_size=2)", "nn.MaxPool2d(2)", IMAGE),
        ("torch.nn.modules.conv.Conv2d(6, 4, 1)", "nn.Conv2d(6, 4, 1)", IMAGE),
        ("nn.modules.AvgPool2d(2)", "nn.AvgPool2d(2)", IMAGE),
        ("functional.max_pool2d(self.images, 2)", "F.max_pool2d(x, 2)", IMAGE),
        ("tf.compat.v1.keras.layers.MaxPooling2D(2)", "layers.MaxPool2D(2)", IMAGE),
        ("tf1.image.resize(x, [4, 4])", "tf.compat.v1.image.resize(x, [4, 4])", IMAGE),
        (f"tf.compat.v1.{RAW_POOL}", f"tf.{RAW_POOL}", IMAGE),
        (f"tf.pad(x, tf.constant({PADS}, dtype=tf.int32))", f"tf.pad(x, {PADS})", IMAGE),
        ("tf.image.resize(x, [4, 4], ResizeMethod.AREA)", "tf.image.resize(x, [4, 4], 'area')", IMAGE),
        ("jax.image.resize(x, (4, 4), ResizeMethod.CUBIC)", "jax.image.resize(x, (4, 4), 'cubic')", PLANE),
        ("cv2.resize(x, (4, 3), interpolation=INTER_AREA)", "cv2.resize(x, (4, 3), interpolation=3)", PLANE),
        ("cv2.blur(x, (3, 3), borderType=BORDER_REPLICATE)", "cv2.blur(x, (3, 3), borderType=1)", PLANE),
        ("Image.open(folder / name).convert('RGB').resize((4, 3))", "img.resize((4, 3))", PLANE),
        ("PIL.Image.fromarray(a[0]).reduce(2)", "img.reduce(2)", PLANE),
        ("b.resize((4, 3), resample=Image.NEAREST)", "img.resize((4, 3), 0)", PLANE),
        ("self.photo.thumbnail((4, 4))", "img.thumbnail((4, 4))", PLANE),
        ("img.resizeBilinear([4, 3], true)", "tf.image.resizeBilinear(x, [4, 3], true)", IMAGE),
        ("this.input.maxPool(2, 2, 'same')", "tf.maxPool(x, 2, 2, 'same')", IMAGE),
        ("onnx.helper.make_node('MaxPool', ['in.1'], ['y'], 'pool', kernel_shape=[2, 2])", "onnx.MaxPool(kernel_shape=[2, 2])", IMAGE),
        ("make_node('Conv', inputs=['x', 'w', 'b'], outputs=['y'], kernel_shape=[2, 1])", "onnx.Conv(X, W, B, kernel_shape=[2, 1])", IMAGE),
        ("helper.make_node('Resize', ['x', '', '', 's'], ['y'], sizes=[4, 3])", "onnx.Resize(sizes=[4, 3])", PLANE),
        ("helper.make_node('Resize', ['x', 's'], ['y'], scales=[2, 2], opset=10)", "onnx.Resize(scales=[2, 2], opset=10)", PLANE),
        ("helper.make_node('Upsample', ['x'], ['y'], scales=[2, 2])", "onnx.Upsample(scales=[2, 2])", PLANE),
    ],
)  # fmt: skip
def test_another_spelling_is_the_same_call(written, plain, shape):
    one, other = (pasted(call, shape, name="case") for call in (written, plain))
    assert (one.call.framework, one.meaning()) == (other.call.framework, other.meaning())
    assert opsets_of(one) == opsets_of(other)


def test_a_models_own_tensors_stand_in_their_places():
    one = pasted("F.conv2d(x, self.weight, self.bias)", IMAGE, filter=2, bias=[1] * 6)
    assert one.meaning() == pasted("F.conv2d(x, w, b)", IMAGE, filter=2, bias=[1] * 6).meaning()


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("nn.Sequential(nn.ZeroPad2d(1), nn.MaxPool2d(2))", "in a case's steps"),
        ("Sequential(\n  (0): MaxPool2d(kernel_size=2)\n)", "in a case's steps"),
        ("x.maxPool(2, 2, 'same').avgPool(2, 2, 'same')", "in a case's steps"),
        ("Image.open(p).convert('P').resize((2, 2))", "another call's result"),
        ("y.add(F.max_pool2d(x, 2))", "remove y.add from around it"),
        ("F.max_pool2d(-x, 2)", "is a tensor"),
        ("nn.MaxPool2d(2, ceil_mode=true)", "write True or False"),
        ("tf.image.resizeBilinear(x, [2, 2], aligned)", "write true or false"),
        ("tf.image.central_crop(x, tf.constant(0.5))", "isn't a literal"),
        ("tf.image.resize(x, tf.constant([2], shape=[2]))", "isn't a literal"),
        ("self.maxPool(x)", "names no framework"),
        ("x.pad([[0, 0], [1, 1], [1, 1], [0, 0]])", "names no framework"),
        ("x.resize((2, 2))", "img. for a Pillow image"),
        ("image.resize(x, (2, 2))", "tf.image.resize or jax.image.resize"),
        ("make_node('Resize', ['x', '', '', 's'], ['y'])", "only names its sizes; add sizes=..."),
        ("make_node('Resize', ['x', 's'], ['y'], scales=[1, 1, 2, 2])", "add opset=10"),
        ("make_node('MaxPool', ['x'], ['y', 'i'], kernel_shape=[2, 2])", "only the first"),
        ("make_node('MaxPool', ['x', 'w'], ['y'], kernel_shape=[2, 2])", "it takes only X"),
        ("make_node('Conv', ['x', 'w'], ['y'], domain='com.microsoft')", "only ONNX's own ops"),
        ("make_node(op, names, ['y'])", "write the op and its inputs out"),
        ("make_node('RoiAlign', ['x', 'r', 'i'], ['y'])", "padcheck can't express it"),
        ("y = MaxPool <kernel_shape = [2, 2]> (x)", "write onnx.MaxPool(...)"),
        ("transforms.functional.resize(img, (2, 2), Image.NEAREST)", "if it is torchvision's"),
        ("torch.ops.aten.max_pool2d.default(x, [2, 2])", "give the function in F"),
        ("torch.nn.grad.conv2d_input(size, w, dy)", "grad: input"),
        ("torch.ao.nn.quantized.Conv2d(6, 2, 1)", "a quantised tensor"),
        ("tf.raw_ops.QuantizedConv2DWithBias(input=x)", "quantised tensors"),
        ("tf.raw_ops.ScaleAndTranslate(images=x)", "padcheck doesn't read it"),
        ("K.pool2d(x, (2, 2))", "give one in keras.ops"),
        ("stax.MaxPool((2, 2))", "lax.reduce_window"),
    ],
)
def test_a_refusal_says_what_to_write(call, says):
    assert says in problem_with(call, IMAGE)


@pytest.mark.parametrize(
    ("call", "offered"),
    [
        ("nn.Maxpool2d(2)", "PyTorch's torch.nn.MaxPool2d"),
        ("nn.conv2d(6, 4, 1)", "PyTorch's torch.nn.Conv2d"),
        ("nn.conv2d(x, w)", "PyTorch's F.conv2d"),
        ("torch.avg_pool2d(x, 2)", "PyTorch's F.avg_pool2d"),
        ("Maxpool1d(kernel_size=3)", "PyTorch's torch.nn.MaxPool1d"),
        ("tf.resizeBilinear(x, [4, 4])", "TF.js's tf.image.resizeBilinear"),
        ("tf.avg_pool(x, 2, 2, 'SAME')", "TensorFlow's tf.nn.avg_pool"),
        ("tf.nn.maxPool(x, 2, 2, 'SAME')", "TensorFlow's tf.nn.max_pool"),
        ("tf.keras.layers.Maxpooling2d(2)", "Keras's keras.layers.MaxPooling2D"),
        ("F.MaxPool2d(2)", ""),
        ("tf.contrib.layers.conv2d(x, 4, 3)", ""),
        ("tf.layers.maxPool3d({poolSize: 2})", ""),
        ("tf.layers.ZeroPadding2D(1)", ""),
        ("tf.mirror_pad(x, [[1, 1]])", ""),
        ("keras.layers.conv(x, w)", ""),
    ],
)
def test_only_a_call_of_the_same_kind_and_framework_is_offered(call, offered):
    assert problem_with(call, IMAGE).partition("did you mean ")[2].removesuffix("?") == offered


@pytest.mark.parametrize(
    ("call", "warns"),
    [
        ("tf.image.resize(x, [3, 3], align_corners=True)", "TF1's, tf.compat.v1.image.resize."),
        ("tf.image.resize_bilinear(x, [3, 3])", "TensorFlow 2 doesn't take this call"),
        ("tf.compat.v1.image.resize_bilinear(x, [3, 3])", ""),
        ("tf.image.resize(x, [3, 3])", ""),
        ("nn.LPPool2d(3, 2)", "only where no cell is negative"),
        ("nn.LPPool2d(2, 2)", ""),
    ],
)
def test_a_reading_that_departs_from_the_call_is_warned_of(call, warns):
    assert [warns in each for each in pasted(call, IMAGE).warnings] == [True] * bool(warns)


def test_the_file_of_an_image_is_never_opened(tmp_path):
    mark = tmp_path / "ran"
    assert pasted(f"Image.open(open('{mark}', 'w')).resize((2, 2))", PLANE).op == "resize"
    assert not mark.exists()


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("backend", "call", "shape"),
    [
        ("tensorflow", f"tf.pad(x, tf.constant({PADS}), 'REFLECT')", IMAGE),
        ("tensorflow", "tf.image.resize(x, tf.convert_to_tensor([4, 5]))", IMAGE),
        ("tensorflow", f"tf.compat.v1.{RAW_POOL}", IMAGE),
        ("keras-tensorflow", "tf.compat.v1.keras.layers.AveragePooling2D(4, 3, 'same')(x)", IMAGE),
        ("keras-tensorflow", "keras.Sequential([keras.layers.MaxPool2D(3, 2)])(x)", IMAGE),
        ("torch", "torch.nn.Sequential(torch.nn.modules.pooling.AvgPool2d(2, 2, 1))(x)", IMAGE),
    ],
)
def test_a_spelling_gives_what_padchecks_copy_does(session_of, backend, call, shape):
    assert causes_among(session_of(backend), [Sample(call, shape)]) == {None: 1}


@pytest.mark.heavy
@pytest.mark.parametrize(
    ("call", "filter"),
    [
        ("x.maxPool(3, 2, 1, 'floor')", None),
        ("x.avgPool(3, [1, 2], 'same')", None),
        (f"x.mirrorPad({PADS}, 'symmetric')", None),
        ("x.resizeBilinear([4, 9], false, true)", None),
        ("x.resizeNearestNeighbor([4, 2], true)", None),
        ("x.depthwiseConv2d(w, 1, 'same', 'NHWC', 2)", 2),
        ("x.separableConv2d(w, w2, 2, 'same')", 3),
        ("x.conv2dTranspose(w, [1, 12, 12, 2], 2, 'same')", 3),
    ],
)
def test_a_tensors_method_in_tfjs_gives_what_its_function_does(session_of, call, filter):
    case = pasted(call, IMAGE, **({"filter": filter} if filter else {}))
    session = session_of("tfjs-cpu")
    as_function = session.backend.spell_case(case, case.tensors())
    code, count = re.subn(r"tf\.(?:image\.)?(\w+)\(x, ", r"x.\1(", as_function.code)
    assert (count, call.partition("(")[0] in code) == (1, True)
    ours, theirs = session.call([as_function, replace(as_function, code=code)])
    assert ours.values.tolist() == theirs.values.tolist()
    assert live_result(case, session).verdict == "ok"


@pytest.mark.heavy
def test_make_node_is_read_by_its_own_parameters(session_of):
    session = session_of("onnxruntime")
    from onnx import helper

    call = (
        "make_node('MaxPool', ['x'], ['y'], 'pool', 'text', '', kernel_shape=[3, 2], ceil_mode=1)"
    )
    node = helper.make_node("MaxPool", ["x"], ["y"], "pool", "text", "", kernel_shape=[3, 2], ceil_mode=1)  # fmt: skip
    attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    assert (parse_call(call).keywords, node.name, node.domain) == (attributes, "pool", "")
    assert live_result(pasted(call, IMAGE), session).verdict == "ok"


@pytest.mark.heavy
def test_a_slice_is_a_crop(session_of):
    samples = [
        Sample("tf.slice(x, [0, 1, 2, 0], [1, 3, -1, 2])", IMAGE),
        Sample("tf.slice(x, begin=[0, 0, 1, 0], size=[-1, -1, 4, 1])", IMAGE),
        Sample("tf.compat.v1.slice(x, [2], [3])", [7]),
    ]
    assert causes_among(session_of("tensorflow"), samples) == {None: 3}


@pytest.mark.heavy
@pytest.mark.parametrize("backend", ["keras-tensorflow", "keras-jax", "keras-torch"])
def test_kerass_correlate_is_numpys(session_of, backend):
    samples = [
        Sample(f"keras.ops.correlate(x, w, '{mode}')", [7], {"filter": cells}, f"y = keras.ops.correlate(x, w[0, 0], '{mode}')")
        for mode in ("valid", "same", "full")
        for cells in (3, 4)
    ]  # fmt: skip
    assert causes_among(session_of(backend), samples) == {None: 6}

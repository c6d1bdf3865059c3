"""Caffe nets, in `layer` or the older `layers` blocks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from pathlib import Path

import numpy as np

from padcheck.backends.caffe.prototxt import Message, parse
from padcheck.backends.model import (
    MOST_NODES,
    OP_FAILURES,
    PROTOBUF_TEXT_BYTES,
    Layers,
    Malformed,
    Model,
    ModelFormat,
    ModelInput,
    Shape,
    Unreadable,
    Value,
    model_text_of,
    unpooling,
)
from padcheck.backends.onnx.model.formats import read_protobuf_text
from padcheck.core.case import Keys

_KEEPS_SHAPE = {
    *("absval", "batchnorm", "bias", "bn", "bnll", "clip", "dropout", "elu", "eltwise", "exp"),
    *("log", "lrn", "mvn", "normalize", "power", "prelu", "relu", "relu6", "scale", "sigmoid"),
    *("shufflechannel", "softmax", "split", "swish", "tanh", "threshold"),
}
_CONVOLUTIONS = {"convolution", "deconvolution", "convolutiondepthwise", "depthwiseconvolution"}
_SOURCES = {"input", "data", "imagedata", "hdf5data", "memorydata", "windowdata", "dummydata"}


def _kind(layer: Message) -> str:
    """The same for InnerProduct and the older INNER_PRODUCT."""
    return layer.text("type").lower().replace("_", "")


def _in_test_phase(layer: Message) -> bool:
    """A training file has both phases' layers, and the test phase is the one that is deployed."""
    included = [rule.text("phase", "TEST") for rule in layer.children("include")]
    excluded = [rule.text("phase") for rule in layer.children("exclude")]
    return "TEST" in (included or ["TEST"]) and "TEST" not in excluded


class CaffeModel(Model):
    backend = "caffe"

    def __init__(self, net: Message) -> None:
        self.net = net.children("layer") + net.children("layers")
        if not self.net:
            raise Malformed("it has no layer blocks, so it isn't a Caffe net")
        if len(self.net) > MOST_NODES:
            raise Malformed(f"it has more than the limit of {MOST_NODES:,} layers")
        if not all(layer.text("type") for layer in self.net):
            raise Malformed("a layer has no type; if the net is from 2013, upgrade it with Caffe")
        try:
            self.inputs = _net_inputs(net)
            for layer in filter(_in_test_phase, self.net):
                self.inputs += _layer_inputs(layer) if _kind(layer) in _SOURCES else []
        except ValueError:
            raise Malformed("an input's size isn't a whole number") from None

    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        layers, blobs = Layers(), {name: Value(shape) for name, shape in shapes.items()}
        for layer in self.net:
            tops, kind = layer.texts("top"), _kind(layer)
            name = layer.text("name") or next(iter(tops), layer.text("type"))
            if kind in _SOURCES:
                continue
            if not _in_test_phase(layer):
                if kind in _CONVOLUTIONS or "pool" in kind:
                    layers.unread.append((name, "it runs only in training"))
                continue
            inputs = [blobs.get(b, Value(lost_at=f"the blob {b}")) for b in layer.texts("bottom")]
            try:
                outputs = _outputs(layer, name, inputs, layers)
            except (Unreadable, *OP_FAILURES) as failure:
                layers.pass_over(name, failure)
                outputs = []
            earlier = (value.lost_at for value in inputs if value.shape is None)
            lost = Value(lost_at=next(earlier, f"{name} ({layer.text('type')})"))
            blobs |= dict(zip(tops, [*outputs, *[lost] * len(tops)], strict=False))
        return layers


def _net_inputs(net: Message) -> list[ModelInput]:
    sizes = net.integers("input_dim")
    shapes = [tuple(shape.integers("dim")) for shape in net.children("input_shape")]
    shapes = shapes or [tuple(sizes[start : start + 4]) for start in range(0, len(sizes), 4)]
    names = enumerate(net.texts("input"))
    return [
        ModelInput(name, shapes[place] if place < len(shapes) else None) for place, name in names
    ]


def _layer_inputs(layer: Message) -> list[ModelInput]:
    tops = layer.texts("top")
    given = layer.child("input_param", "dummy_data_param").children("shape")
    if shapes := [tuple(shape.integers("dim")) for shape in given]:
        return list(map(ModelInput, tops, shapes * len(tops) if len(shapes) == 1 else shapes))
    if memory := layer.child("memory_data_param"):
        shape = tuple(
            memory.integer(key, 1) for key in ("batch_size", "channels", "height", "width")
        )
        return [ModelInput(top, shape) for top in tops[:1]]
    # A data layer's shape is in its database. Its later tops are labels.
    return [ModelInput(top, None) for top in (tops if _kind(layer) == "input" else tops[:1])]


def _outputs(layer: Message, name: str, inputs: list[Value], layers: Layers) -> list[Value]:
    kind = _kind(layer)
    if kind in _CONVOLUTIONS:
        return [Value(layers.add(name, _convolution(layer, x.known_shape))) for x in inputs]
    if kind == "pooling":
        keys = _pooling(layer.child("pooling_param"), inputs[0].known_shape)
        shape = layers.add(name, keys)
        return [Value(shape), Value(shape, pool=keys if keys["op"] == "max_pool" else None)]
    if kind == "unpooling" or (kind == "upsample" and len(inputs) == 2):
        return [Value(layers.add(name, _unpooling(layer, inputs)))]
    if kind != "crop":  # Caffe's Crop is a slice.
        layers.note_if_spatial(name, layer.text("type"))
    try:
        return [Value(each) for each in _other_shapes(layer, [x.known_shape for x in inputs])]
    except (Unreadable, *OP_FAILURES):
        return []


def _per_axis(given: Message, key: str, stem: str, rank: int, default: int | None) -> list[int]:
    """A field that is given once, once for each axis, or as STEM_h and STEM_w."""
    if f"{stem}_h" in given or f"{stem}_w" in given:
        return [given.integer(f"{stem}_{axis}", default or 0) for axis in "hw"]
    values = given.integers(key) or ([] if default is None else [default])
    if not values:
        raise Unreadable(f"it has no {key}")
    return values * rank if len(values) == 1 else values


def _window(given: Message, rank: int) -> Keys:
    return {
        "filter": _per_axis(given, "kernel_size", "kernel", rank, None),
        "stride": _per_axis(given, "stride", "stride", rank, 1),
        "pad": _per_axis(given, "pad", "pad", rank, 0),
    }


def _image(shape: Shape) -> Keys:
    if not 3 <= len(shape) <= 5:
        raise Unreadable("it doesn't have 1, 2 or 3 spatial axes")
    return {"shape": list(shape), "layout": "NC" + "DHW"[2 - len(shape) :]}


def _convolution(layer: Message, shape: Shape) -> Keys:
    given, rank = layer.child("convolution_param"), len(shape) - 2
    if given.integer("axis", 1) != 1:
        raise Unreadable("its channels aren't its second axis")
    return {
        "op": "conv_transpose" if _kind(layer) == "deconvolution" else "conv",
        **_image(shape),
        **_window(given, rank),
        "dilation": _per_axis(given, "dilation", "dilation", rank, 1),
        "groups": given.integer("group", shape[1] if "depthwise" in _kind(layer) else 1),
        "out_channels": given.integer("num_output", 0),
    }


def _pooling(given: Message, shape: Shape) -> Keys:
    method = given.text("pool", "MAX")
    if (op := {"MAX": "max", "0": "max", "AVE": "avg", "1": "avg"}.get(method)) is None:
        raise Unreadable(f"padcheck has no case for {method} pooling")
    if given.flag("global_pooling"):
        return {"op": f"adaptive_{op}_pool", **_image(shape), "size": 1}
    keys = {"op": f"{op}_pool", **_image(shape), **_window(given, len(shape) - 2)}
    rounds_up = given.text("round_mode") not in ("FLOOR", "1") and given.flag("ceil_mode", True)
    axes = zip(shape[2:], keys["filter"], keys["stride"], keys["pad"], strict=True)
    # Every Caffe pool rounds up, but a port needs ceil only where there is something to round.
    keys["ceil"] = rounds_up and any((n + 2 * pad - k) % stride for n, k, stride, pad in axes)
    return keys | ({"count_pad": any(keys["pad"])} if op == "avg" else {})


def _unpooling(layer: Message, inputs: list[Value]) -> Keys:
    if len(inputs) < 2:
        raise Unreadable("it takes no mask from a pool")
    given = layer.child("unpooling_param", "unpool_param", "pooling_param", "upsample_param")
    if given.text("unpool", given.text("pool", "MAX")) not in ("MAX", "0"):
        raise Unreadable("a case unpools only maxima")
    rank, window, size = len(inputs[0].known_shape) - 2, {}, None
    if _kind(layer) == "upsample":
        if given.flag("pad_out_h") or given.flag("pad_out_w"):
            raise Unreadable("a case has no pad_out_h or pad_out_w")
        scale = _per_axis(given, "scale", "scale", rank, 2)
        window = {"filter": scale, "stride": scale, "pad": 0}
    elif given.keys() & {"kernel_size", "kernel_h"}:
        window = _window(given, rank)
    for stem in ("unpool", "upsample"):
        if given.keys() & {f"{stem}_size", f"{stem}_h"}:
            size = tuple(_per_axis(given, f"{stem}_size", stem, rank, None))
    return unpooling(inputs[0], inputs[1], window, size)


def _other_shapes(layer: Message, shapes: Sequence[Shape]) -> list[Shape]:
    kind, x = _kind(layer), shapes[0]

    def along(axis: int, length: int) -> Shape:
        return (*x[:axis], length, *x[axis:][1:])

    if kind == "eltwise" and len(set(shapes)) > 1:
        return []
    if kind == "axpy":
        return [shapes[1]]
    if kind in _KEEPS_SHAPE:
        return [x] * len(layer.texts("top"))
    given = layer.child(f"{kind}_param", "inner_product_param")
    axis = given.integer("axis", given.integer(f"{kind}_dim", 2 if kind == "crop" else 1)) % len(x)
    if kind == "concat":
        fits = all(shape == along(axis, shape[axis]) for shape in shapes)
        return [along(axis, sum(shape[axis] for shape in shapes))] * fits
    if kind == "slice":
        equal = range(0, x[axis], x[axis] // len(layer.texts("top")))[1:]
        edges = [0, *(given.integers("slice_point") or equal), x[axis]]
        return [along(axis, int(length)) for length in np.diff(edges)]
    if kind == "crop":
        return [(*x[:axis], *shapes[1][axis:])]
    if kind == "innerproduct":
        return [(*x[:axis], given.integer("num_output", 0))]
    if kind == "flatten":
        end = given.integer("end_axis", -1) % len(x) + 1
        return [(*x[:axis], prod(x[axis:end]), *x[end:])]
    if kind == "reshape" and given.keys() == {"shape"}:
        sizes = [
            size or x[place] for place, size in enumerate(given.child("shape").integers("dim"))
        ]
        return [np.broadcast_to(False, x).reshape(sizes).shape]
    return []


def _read(path: Path) -> Model:
    net = parse(model_text_of(path))
    # onnx.save writes protobuf text under this suffix too.
    return read_protobuf_text(path) if "graph" in net else CaffeModel(net)


CAFFE_FORMATS = {".prototxt": ModelFormat(_read, PROTOBUF_TEXT_BYTES)}

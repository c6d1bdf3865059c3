"""One pass over a Caffe net, that follows every shape and the flow of data."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from padcheck.backends.caffe.calls import crop_call, own_call
from padcheck.backends.caffe.model import forks, windows
from padcheck.backends.caffe.model.others import Top, other_tops, role_of, sliced
from padcheck.backends.caffe.model.prototxt import Message
from padcheck.backends.model import (
    OP_FAILURES,
    CannotRun,
    Layers,
    ModelLayer,
    Shape,
    Unreadable,
    Value,
    sounds_spatial,
)
from padcheck.backends.names import Names
from padcheck.core.case import Keys

CONVOLUTIONS = {
    *("convolution", "deconvolution", "convolution3d", "deconvolution3d"),
    *("convolutiondepthwise", "depthwiseconvolution"),
}
_WINDOWS = {*CONVOLUTIONS, "pooling", "pooling3d", "crop", "interp", "unpooling"}


def kind_of(layer: Message) -> str:
    """The same for InnerProduct and the older INNER_PRODUCT."""
    return layer.text("type").lower().replace("_", "")


def name_of(layer: Message) -> str:
    return layer.text("name") or next(iter(layer.texts("top")), layer.text("type"))


class Walk:
    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        self.layers = Layers()
        self.blobs = {name: self.layers.enter(name, Value(shape)) for name, shape in shapes.items()}

    def visit(self, layer: Message) -> None:
        inputs = [self.blobs.get(b, Value(lost_at=f"the blob {b}")) for b in layer.texts("bottom")]
        step, kind = _Step(layer, inputs, self.layers), kind_of(layer)
        # Other forks have an Upsample too, which takes no mask.
        is_window = kind in _WINDOWS or (kind == "upsample" and len(inputs) == 2)
        outputs = step.window_outputs() if is_window else step.other_outputs()
        for place, top in enumerate(layer.texts("top")):
            self.blobs[top] = outputs[place] if place < len(outputs) else step.followed(Top(None))


class _Step:
    def __init__(self, layer: Message, inputs: list[Value], layers: Layers) -> None:
        self.layer, self.inputs, self.layers = layer, inputs, layers
        self.name, self.type, self.kind = name_of(layer), layer.text("type"), kind_of(layer)

    def followed(self, top: Top, inputs: list[Value] | None = None) -> Value:
        earlier = (value.lost_at for value in self.inputs if value.shape is None)
        lost_at = next(earlier, f"{self.name} ({self.type})") if top.shape is None else ""
        output, read = Value(top.shape, lost_at=lost_at), self.inputs if inputs is None else inputs
        return self.layers.follow(
            self.name, self.type, top.role, read, output, axes=top.axes, spans=top.spans
        )

    def other_outputs(self) -> list[Value]:
        self.layers.note_if_spatial(self.name, self.type)
        tops = [Top(None, "unread")] if sounds_spatial(self.type) else []
        try:
            tops = tops or [Top(None, role_of(self.kind, self.layer))]
            shapes = [value.known_shape for value in self.inputs]
            tops = other_tops(self.kind, self.layer, shapes) or tops
        except CannotRun as reason:
            self.layers.stop(self.name, str(reason))
        except (Unreadable, *OP_FAILURES):
            pass
        return list(map(self.followed, tops))

    def window_outputs(self) -> list[Value]:
        try:
            return self._read()
        except (Unreadable, *OP_FAILURES) as failure:
            self.layers.pass_over(self.name, failure)
        return [self.followed(Top(self._shape_anyway(), "unread"), self.inputs[:1])]

    def _shape_anyway(self) -> Shape | None:
        with suppress(Unreadable, *OP_FAILURES):
            if self.kind == "upsample" and self.inputs[1].pool:
                return forks.upsampled_shape(self.layer.child("upsample_param"), *self.inputs)
            if self.kind == "crop":
                x, like = (value.known_shape for value in self.inputs)
                return sliced(windows.crop_spans(self.layer.child("crop_param"), x, like)).shape
        return None

    def _names(self, keys: Keys) -> Names:
        x, y = (next(iter(self.layer.texts(side)), "") for side in ("bottom", "top"))
        names = Names(self.name, x, y=y if y != x else "")
        if "out_channels" not in keys:
            return names
        given = self.layer.child("convolution3d_param", "convolution_param")
        bias = f"{self.name}_bias" if given.flag("bias_term", True) else ""
        return names._replace(w=f"{self.name}_weights", b=bias)

    def _add(self, layer: ModelLayer, x: Value, shape: Shape | None = None) -> Value:
        computed = self.layers.add(*layer._replace(names=self._names(layer.keys)))
        output = Value(shape or computed)
        return self.layers.follow(self.name, self.type, "window", [x], output, keys=layer.keys)

    def _plain(self, keys: Keys, x: Value, shape: Shape | None = None) -> Value:
        return self._add(ModelLayer(self.name, keys), x, shape)

    def _own(self, keys: Keys, given: Message, x: Value) -> Value:
        return self._add(ModelLayer(self.name, keys, own_call(self.kind, given, keys)), x)

    def _read(self) -> list[Value]:
        layer, x = self.layer, self.inputs[0]
        if self.kind in CONVOLUTIONS:
            given = layer.child("convolution3d_param", "convolution_param")
            convs = [windows.convolution(self.kind, given, v.known_shape) for v in self.inputs]
            return [self._own(keys, given, v) for keys, v in zip(convs, self.inputs, strict=True)]
        if self.kind in ("pooling", "pooling3d"):
            given = layer.child("pooling3d_param", "pooling_param")
            keys = windows.pooling(given, x.known_shape)
            outputs = [self._own(keys, given, x)]
            if len(layer.texts("top")) > 1:
                mask = self.followed(Top(outputs[0].shape))
                outputs.append(mask._replace(pool=keys if keys["op"] == "max_pool" else None))
            return outputs
        if self.kind == "crop":
            return [self._crop(x)]
        if self.kind == "interp":
            shapes = [value.known_shape for value in self.inputs]
            for keys in forks.interp(layer.child("interp_param"), shapes):
                x = self._plain(keys, x)
            return [x]
        if self.kind == "upsample":
            given = layer.child("upsample_param")
            keys = forks.upsample(given, *self.inputs)
            return [self._plain(keys, x, forks.upsampled_shape(given, *self.inputs))]
        given = layer.child("unpooling_param", "unpool_param", "pooling_param")
        return [self._plain(forks.unpool(given, self.inputs), x)]

    def _crop(self, x: Value) -> Value:
        shape, given = x.known_shape, self.layer.child("crop_param")
        if self.type == "CROP":
            raise Unreadable("FCN's first CROP works its offset out from the layers before it")
        spans = windows.crop_spans(given, shape, self.inputs[1].known_shape)
        if tuple(map(len, spans[:2])) != shape[:2]:
            raise Unreadable("it crops the batch or channel axis")
        keys = windows.cropping(shape, spans)
        return self._add(ModelLayer(self.name, keys, crop_call(spans[2:])), x)

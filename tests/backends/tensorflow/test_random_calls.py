"""TensorFlow's reader against the installed TensorFlow, on seeded random calls."""

import random
from collections import Counter

import pytest
from pasting import Sample, causes_among, pasted

from padcheck import api
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.tensorflow.calls import READER

pytestmark = pytest.mark.heavy

V1 = "tf.compat.v1."
# Without compat.v1, TF1's names are gone, and so is tf.layers.
RUNNABLE = [
    name
    for name, function in READER.functions.items()
    if function.op
    and ".layers." not in name
    and not name.endswith(".slice")  # See test_call_spellings.py.
    and READER.functions.get(name.replace("tf.", V1, 1)) != function._replace(owns_name=True)
    and not (name.endswith(("_v2", "_native", "_input")) and not name.startswith(V1))
]
ALIASES = [("input", "value"), ("filter", "filters"), ("box_ind", "box_indices")]
ALIASES += [("dilations", "rate"), ("dilations", "dilation_rate"), ("Targmax", "output_dtype")]
METHODS = ["bilinear", "nearest", "bicubic", "area"]
FILTERS = ["lanczos3", "lanczos5", "gaussian", "mitchellcubic"]
CAUSES = {
    None,
    "unsupported",
    "cubic-table",
    "edge-rounding",
    "nearest-rounding",
    "layout-refused",
    "padding-refused",
    "wide-padding-refused",
}
WITHOUT_ONEDNN = {
    "dilation-refused",
    "groups-refused",
    "same-unclamped",
    "unequal-strides-refused",
    "call-refused",
}


class Source(str):
    def __repr__(self):
        return str(self)


class Draw(random.Random):
    """One call of the function, written from its docs."""

    def __init__(self, name, seed):
        super().__init__(f"{name}{seed}")
        self.name, self.last = name, name.rpartition(".")[2].lower()
        self.function = READER.functions[name]
        self.signature = signature_of(self.function.parameters)
        self.names = self.signature.names
        any_rank = ("convolution", "conv_transpose", "pool", "max_pool_v2", "avg_pool_v2")
        self.rank = 1 if "1d" in self.last else 3 if "3d" in self.last else 2
        if self.last in any_rank or name in ("tf.nn.max_pool", "tf.nn.avg_pool"):
            self.rank = self.randint(1, 3)
        is_free = "data_format" in self.names and "argmax" not in name and self.last != "conv"
        self.first = is_free and self.random() < 0.25
        self.batch, self.channels, self.size = self.randint(1, 2), 2, self.each(5, 9)
        if "Fused" in name:
            self.batch = 1  # They get later images wrong, which is tested apart.
        self.shape = self.whole(self.size, self.batch, self.channels)
        self.beside, self.weights = {}, ""

    def each(self, least, most):
        return [self.randint(least, most) for _ in range(self.rank)]

    def flag(self):
        return self.random() < 0.5

    def whole(self, spatial, n=1, c=1):
        return [n, c, *spatial] if self.first else [n, *spatial, c]

    def listed(self, spatial):
        """In any of the forms that the function takes."""
        strict = ("conv3d", "conv", "depthwise", "separable", "conv2d_backprop")
        is_strict = self.last in strict[:2] or self.last.startswith(strict[2:])
        if is_strict or "raw_ops" in self.name or self.name == f"{V1}nn.max_pool_with_argmax":
            return self.whole(spatial)
        if self.last == "pool":
            return spatial
        lone = [spatial[0], spatial[:1]] if len(set(spatial)) == 1 else []
        return self.choice([self.whole(spatial), tuple(spatial), *lone])

    def window(self):
        self.filter = self.each(1, 3) if self.flag() else [self.randint(2, 3)] * self.rank
        self.stride = self.each(1, 3) if self.flag() else [self.randint(1, 2)] * self.rank
        self.dilation, self.pairs = [1] * self.rank, [[0, 0]] * self.rank
        if "atrous" in self.name:
            self.stride, self.dilation = [1, 1], [self.randint(1, 2)] * 2
        elif "dilations" in self.names and self.random() < 0.3:
            self.dilation = self.each(1, 2)
            self.stride = self.stride if self.random() < 0.2 else [1] * self.rank
        is_spatial = self.last in ("depthwise_conv2d", "separable_conv2d")
        dilations = self.dilation if is_spatial else self.listed(self.dilation)
        axes = "DHW"[-self.rank :]
        found = {
            "strides": self.listed(self.stride),
            "stride": self.listed(self.stride),
            "dilations": dilations,
            "rate": self.dilation[0] if "atrous" in self.name else dilations,
            "padding": self.choice(["SAME", "VALID"]),
            "data_format": f"NC{axes}" if self.first else f"N{axes}C",
        }
        if self.last == "conv":
            found["data_format"] = "CHANNELS_LAST"
        plain = self.last.startswith(("conv2d", "depthwise", "separable", "max_pool"))
        takes_pairs = plain and self.rank < 3 and "argmax" not in self.name
        if self.random() < 0.3 and (takes_pairs or "explicit_paddings" in self.names):
            self.pairs = [self.choice([[0, 1], [1, 0], [1, 1]]) for _ in axes]
            found["padding"] = pairs = self.whole(self.pairs, [0, 0], [0, 0])
            if "explicit_paddings" in self.names:
                flat = [cells for pair in pairs for cells in pair]
                found |= {"padding": "EXPLICIT", "explicit_paddings": flat}
        return found

    def conv(self):
        found, outputs = self.window(), self.choice([2, 4])
        order = [*range(2, self.rank + 2), 1, 0]
        self.beside, self.weights = {"filter": [*self.filter, 2, outputs]}, f"w = tf.transpose(w, {order})"  # fmt: skip
        if self.last.startswith(("depthwise", "separable")):
            self.weights = f"w = tf.reshape(tf.transpose(w, [2, 3, 0, 1]), {self.beside['filter']})"
        elif self.last in ("conv1d", "conv2d", "convolution") and self.random() < 0.3:
            self.beside["filter"][-2] = 1
        if "pointwise_filter" in self.names:
            self.beside["out_channels"] = 3
        return found | {
            "paddings": self.whole([[self.randint(0, 2), 1], [2, 0]], [0, 0], [0, 0]),
            "mode": self.choice(["REFLECT", "SYMMETRIC"]),
            "size": self.each(4, 9),
            "resize_align_corners": self.flag(),
        }

    def conv_transpose(self):
        """The input is what the forward convolution of `size` would give."""
        found = self.window()
        axes = zip(self.size, self.filter, self.stride, self.dilation, self.pairs, strict=True)
        reach = [
            (n - 1 if found["padding"] == "SAME" else n + sum(pair) - (k - 1) * d - 1) // s + 1
            for n, k, s, d, pair in axes
        ]
        self.shape, output = self.whole(reach, self.batch, 2), self.whole(self.size, self.batch, 3)
        self.beside = {"filter": self.choice([[*self.filter, 3, 2], self.filter])}
        self.weights = f"w = tf.transpose(w, {[*range(2, self.rank + 2), 1, 0]})"
        return found | {"output_shape": output, "input_sizes": output}

    def max_pool(self):
        found = self.window()
        return found | {
            "ksize": self.listed(self.filter),
            "window_shape": self.filter,
            "pooling_type": self.choice(["MAX", "AVG"]),
            "include_batch_in_index": self.flag(),
            "output_dtype": Source("tf.int64"),
        }

    avg_pool = max_pool

    def pad(self):
        if "image" in self.names:
            self.shape = self.shape[self.flag() :]
            grows = "pad_to" in self.name
            target = self.each(11, 13) if grows else self.each(1, 3 if "box" in self.name else 12)
            names = ["target_height", "target_width", "offset_height", "offset_width"]
            found = dict(zip(names, [*target, *self.each(0, 2)], strict=True))
            return found | {"central_fraction": self.choice([0.25, 0.5, 0.7, 0.875, 1.0])}
        pairs = self.whole([self.each(0, 5), self.each(0, 3)], [0, 0], [0, 0])
        axes = self.choice([slice(4), slice(1, 4), slice(1, 3), slice(1, 2)])
        self.shape = self.shape[axes]
        mode = self.choice(["REFLECT", "SYMMETRIC", "CONSTANT"][: 3 - ("Mirror" in self.name)])
        lowered = "numpy" in self.name or (self.last == "pad" and self.flag())
        found = {"paddings": pairs[axes], "pad_width": pairs[axes]}
        return found | {"mode": mode.lower() if lowered else mode, "constant_values": self.choice([2, -1.5])}  # fmt: skip

    def resize(self):
        if "method" in self.names:
            self.shape = self.shape[self.flag() :]
        is_current = "antialias" in self.names
        method = self.choice(METHODS + FILTERS if is_current else METHODS)
        if self.flag():
            constant = "NEAREST_NEIGHBOR" if method == "nearest" else method.upper()
            written = Source(f"{'tf.' if is_current else V1}image.ResizeMethod.{constant}")
        else:
            written = method
        corners = self.flag() and "area" not in (method, self.last[-4:])
        return {
            "size": self.each(2, 13),
            "target_height": self.randint(2, 13),
            "target_width": self.randint(2, 13),
            "method": written,
            "align_corners": corners,
            "half_pixel_centers": not corners and self.flag(),
            "antialias": self.flag(),
            "preserve_aspect_ratio": self.random() < 0.3,
        }

    def crop_and_resize(self):
        boxes = [[self.randint(-2, 12) / 10 for _ in range(4)] for _ in range(2)]
        indices = [self.randrange(self.batch) for _ in boxes]
        found = {"boxes": boxes, "box_ind": indices, "box_indices": indices}
        method = self.choice(METHODS[:2])
        return found | {"crop_size": self.each(1, 5), "method": method, "extrapolation_value": -3.0}

    def arguments(self):
        inputs = ["input", "value", "image", "images", "tensor", "array", "out_backprop"]
        found = dict.fromkeys(inputs, Source("x")) | {"pointwise_filter": Source("w2")}
        found |= dict.fromkeys(["filter", "filters", "depthwise_filter"], Source("w"))
        found |= getattr(self, self.function.op)()
        found["dilation_rate"] = found.get("dilations")
        for both in ALIASES:
            optional = [name for name in both if name in self.signature.defaults]
            if set(both) <= set(self.names):
                found.pop(self.choice(optional), None)
        return {name: found[name] for name in self.names if name in found}

    def sample(self):
        found = self.arguments()
        by_position = []
        for name in self.signature.positional[: self.randint(0, len(found))]:
            if name not in found:
                break
            by_position.append(repr(found.pop(name)))
        listed = ", ".join([*by_position, *[f"{name}={each!r}" for name, each in found.items()]])
        call = f"{self.name}({listed})"
        case = pasted(call, self.shape, **self.beside)
        # A chain's weights belong to its steps, so the worker isn't handed them.
        own = [step.tensors().w for step in case.chain if case.is_chain and step.w_shape]
        lines = [f"{n} = tf.constant({w.tolist()})" for n, w in zip(["w", "w2"], own, strict=False)]
        lines += [self.weights, "w2 = tf.transpose(w2, [2, 3, 1, 0])" * (len(own) == 2)]
        lines.append(f"y = {call}{'[0]' * ('argmax' in self.last)}")
        return None if case.warnings else Sample(call, self.shape, self.beside, "\n".join(lines))


def samples(name, count):
    """A call that TensorFlow's own rounding spoils comes with a warning, and is tested apart."""
    for seed in range(count):
        try:
            yield from filter(None, [Draw(name, seed).sample()])
        except api.BadInput as problem:
            if "leaves an axis no cells" not in str(problem):
                raise


def test_random_calls_equal_the_reference_or_differ_by_a_named_cause(session_of):
    session, causes = session_of("tensorflow"), Counter()
    for name in RUNNABLE:
        own = causes_among(session, list(samples(name, 6)))
        assert own[None] or own.keys() - {"unsupported"}, name
        causes += own
    assert causes.keys() <= CAUSES | (set() if session.backend.facts["onednn"] else WITHOUT_ONEDNN)
    assert causes[None] > 0.7 * causes.total()

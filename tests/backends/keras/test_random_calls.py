"""Keras's reader against Keras itself."""

import json
from random import Random

import pytest
from helpers import needs, script_agrees_with_verdict
from pasting import Sample, causes_among, is_read, pasted

from padcheck.backends.call import Call
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.keras.calls import READER
from padcheck.backends.keras.calls.common import LAYER_KEYWORDS
from padcheck.backends.registry import backend_from
from padcheck.engine.judge import live_result
from padcheck.engine.workers.session import Session

pytestmark = pytest.mark.heavy

# test_call_spellings.py has correlate.
READ = {
    name: each for name, each in READER.functions.items() if each.op and "correlate" not in name
}
METHODS = ["nearest", "bilinear", "bicubic", "lanczos3", "lanczos5"]
CAUSES = {
    "keras-torch": {"cubic-kernel", "first-row-repeated"},
    "keras-tensorflow": {
        "cubic-table",
        "size-refused",
        "layout-refused",
        "dilation-refused",
        "groups-refused",
        "call-refused",
        "unequal-strides-refused",
    },
}
"""Each is the host's own doing. TensorFlow's last five come only with oneDNN off."""


@pytest.fixture(scope="module", params=["keras-torch", "keras-tensorflow"])
def keras(request):
    needs(request.param)
    with Session(backend_from(request.param)) as session:
        session.start()
        yield session


on_one_host = pytest.mark.parametrize("keras", ["keras-torch"], indirect=True)


class Draw(Random):
    """One random call of the named function, whose arguments are gathered in `given`."""

    def __init__(self, name, seed):
        super().__init__(f"{name} {seed}")
        self.name, self.short = name, name.rpartition(".")[2]
        self.signature = signature_of(READ[name].parameters)
        self.is_layer, self.given, self.keys = READ[name].is_layer, {}, {}
        ranks = [int(each) for each in self.short if each.isdigit()]
        is_image = "image" in name or self.short in ("Resizing", "CenterCrop")
        most = 2 if self.short in ("depthwise_conv", "separable_conv") else 3
        self.rank = ranks[0] if ranks else 2 if is_image else self.randint(1, most)
        self.size, self.channels = self.each(3, 8), self.choice([1, 2, 4])
        self.maybe("data_format", self.choice(["channels_first", "channels_last"]))
        self.first = self.given.get("data_format") == "channels_first"
        shape = [self.channels, *self.size] if self.first else [*self.size, self.channels]
        self.shape = shape if is_image and self.random() < 0.3 else [self.randint(1, 2), *shape]

    def each(self, low, high):
        return tuple(self.randint(low, high) for _ in range(self.rank))

    def cells(self, low, high):
        return self.choice([self.randint(low, high), self.each(low, high)])

    def maybe(self, name, value, chance=0.6):
        is_needed = name not in self.signature.defaults
        if name in self.signature.names and (is_needed or self.random() < chance):
            self.given[name] = value

    def text(self):
        tensors = {"inputs": "x", "images": "x", "x": "x", "kernel": "k", "depthwise_kernel": "k", "pointwise_kernel": "p"}  # fmt: skip
        written = {name: tensors[name] for name in self.signature.names if name in tensors}
        written |= {name: repr(value) for name, value in self.given.items()}
        positional = []
        for name in self.signature.positional[: self.randint(1, 9)]:
            positional.append(written.pop(name, repr(self.signature.defaults.get(name))))
        return f"{self.name}({', '.join([*positional, *map('='.join, written.items())])})"

    def plain(self, after=""):
        call = self.text() + ("(x)" if self.is_layer else "")
        return Sample(call, self.shape, {}, f"y = {call}{after}")

    def convolution(self):
        kind = next((k for k in ("transpose", "depthwise", "separable") if k in self.name.lower()), "")  # fmt: skip
        filter, outputs, multiplier = self.each(1, 3), self.choice([2, 4]), self.randint(1, 2)
        stride = self.each(1, 3)
        self.maybe("strides", stride)
        self.maybe("dilation_rate", self.cells(1, 2), 0.1 if "strides" in self.given else 0.7)
        causal = ["causal"] * (self.short in ("Conv1D", "Convolution1D"))
        self.maybe("padding", self.choice(["valid", "same", "SAME", *causal]), 0.8)
        if "strides" in self.given:
            self.maybe("output_padding", tuple(map(self.randrange, stride)), 0.4)
        self.maybe("groups", min(self.channels, 2))
        self.maybe("depth_multiplier", multiplier, 1)
        self.maybe("filters", outputs)
        self.maybe("kernel_size", filter)
        self.maybe("use_bias", self.random() < 0.5)
        self.maybe("bias_initializer", "ones")
        self.maybe("name", "layer")
        channels, wide = self.channels, self.channels * multiplier
        last = f"{', '.join(map(str, range(2, self.rank + 2)))}, 1, 0"
        setup = f"k = keras.ops.convert_to_numpy(w).transpose({last})"
        whole = [*filter, *((outputs, channels) if kind == "transpose" else (channels, outputs))]
        if kind == "separable":
            self.keys["weights"] = "ramp"
            setup = (
                f"k = np.arange(1, 1 + np.prod({[wide, *filter]}), dtype='f').reshape({[wide, 1, *filter]}).transpose({last})\n"
                f"p = np.arange(1, {1 + outputs * wide}, dtype='f').reshape({outputs}, {wide}).T.reshape({[1] * self.rank + [wide, outputs]})"
            )
        if kind in ("depthwise", "separable"):
            whole = [*filter, channels, multiplier]
            setup += f"\nk = k.reshape({whole})"
        call = self.text()
        if not self.is_layer:
            self.keys |= {"filter": whole} | ({"out_channels": outputs} if kind == "separable" else {})  # fmt: skip
            return Sample(call, self.shape, self.keys, f"{setup}\ny = {call}")
        weights = ["k", "p"] if kind == "separable" else ["k"]
        if self.given.get("use_bias", True):
            self.keys["bias"] = list(range(wide if kind == "depthwise" else outputs))
            weights.append(f"np.array({self.keys['bias']}, 'f')")
        used = f"made.build(x.shape)\nmade.set_weights([{', '.join(weights)}])\ny = made(x)"
        return Sample(call, self.shape, self.keys, f"{setup}\nmade = {call}\n{used}")

    def pool(self):
        self.maybe("pool_size", self.cells(1, 3))
        self.maybe("strides", self.cells(1, 3))
        self.maybe("padding", self.choice(["valid", "same", "Same"]))
        # A size of 1 has a test of its own.
        self.maybe("output_size", self.cells(2, 4))
        self.maybe("keepdims", self.random() < 0.5)
        if "Global" not in self.name or self.given.get("keepdims"):
            return self.plain()
        ones = [1] * self.rank
        kept = [-1, self.channels, *ones] if self.first else [-1, *ones, self.channels]
        return self.plain(f"\nassert len(y.shape) == 2\ny = keras.ops.reshape(y, {kept})")

    def pad(self):
        most = 1 if "crop" in self.name.lower() else 2
        pairs = tuple(zip(self.each(0, most), self.each(0, most), strict=True))
        forms = [1, pairs[0]] if self.rank == 1 else [1, pairs, self.each(0, most)]
        self.maybe("padding", self.choice(forms), 0.8)
        self.maybe("cropping", self.choice(forms), 0.8)
        self.maybe("pad_width", self.choice([((0, 0), *pairs, (0, 0)), [[0, 0], [0, 0], *map(list, pairs)]]))  # fmt: skip
        if self.short == "pad" and self.random() < 0.3:
            self.shape, self.given["pad_width"] = list(self.size), self.choice([1, (2,), (1, 2), ((2, 0),)])  # fmt: skip
        # On PyTorch, only two of these modes can pad the three axes before the channels.
        modes = [
            "constant",
            "symmetric",
            *["reflect", "wrap", "circular", "edge"] * (self.rank < 3),
        ]
        self.maybe("mode", self.choice(modes))
        if self.given.get("mode", "constant") == "constant":
            self.maybe("constant_values", -2.5)
        if self.short.endswith("_images"):
            ending, sign = ("padding", 1) if self.short == "pad_images" else ("cropping", -1)
            sides = ("top", "bottom", "height"), ("left", "right", "width")
            for (start, end, axis), pair, size in zip(sides, pairs, self.size, strict=True):
                three = {f"{start}_{ending}": pair[0], f"{end}_{ending}": pair[1], f"target_{axis}": size + sign * sum(pair)}  # fmt: skip
                self.given |= self.sample(list(three.items()), 2)
        return self.plain()

    def resize(self):
        target = self.each(1, 9)
        self.maybe("height", target[0])
        self.maybe("width", target[-1])
        factors = self.cells(1, 3) if self.rank > 1 else self.randint(1, 3)
        self.maybe("size", factors if "UpSampling" in self.name else target)
        self.maybe("interpolation", self.choice(METHODS))
        self.maybe("antialias", self.random() < 0.5)
        self.maybe(self.choice(["crop_to_aspect_ratio", "pad_to_aspect_ratio"]), True)
        self.maybe("fill_value", 3.0)
        if self.short == "scale_and_translate":
            scale = [self.choice([0.5, 0.75, 1.5, 2.0]) for _ in self.size]
            scaled = [int(cells * by) for cells, by in zip(self.size, scale, strict=True)]
            first = len(self.shape) - 3
            self.given |= {"output_shape": (*self.shape[:first], *scaled, self.channels), "scale": scale, "translation": [0.0, 0.0]}  # fmt: skip
            self.given |= {"spatial_dims": (first, first + 1), "method": self.choice(["linear", *METHODS[1:]])}  # fmt: skip
        return self.plain()

    def made(self):
        op = READ[self.name].op
        if "conv" in op:
            return self.convolution()
        if "pool" in op:
            return self.pool()
        return self.pad() if op == "pad" and self.short != "CenterCrop" else self.resize()


def samples(each):
    drawn = (Draw(name, seed).made() for name in READ for seed in range(each))
    return [sample for sample in drawn if is_read(sample, refused_for="no output")]


def test_random_calls_mean_what_they_do_in_keras(keras):
    drawn = samples(4 if keras.backend.name == "keras-torch" else 1)
    causes = causes_among(keras, drawn)
    assert causes[None] > 0.8 * len(drawn) > 60
    assert causes.keys() - {None, "unsupported"} <= CAUSES[keras.backend.name]


def test_an_adaptive_max_pool_to_one_cell_fails_with_onednn(keras):
    result = live_result(pasted("layers.AdaptiveMaxPooling1D(1)", [1, 4, 2]), keras)
    assert result.verdict == ("error" if keras.backend.facts.get("onednn") else "ok")


def asked(keras, expression):
    """The expression's value in the worker, which can send only numbers back."""
    code = f"import inspect, json\ny = keras.ops.array(list(json.dumps({expression}).encode()), 'float32')"
    (outcome,) = keras.call([Call(code, {})])
    assert outcome.status == "output", outcome.message
    return json.loads(bytes(map(int, outcome.values.ravel())))


@on_one_host
def test_each_parameter_list_is_kerass(keras):
    listed = "[[p.name, None if p.default is p.empty else repr(p.default)] for p in inspect.signature(f).parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD and p.name != 'self']"
    callees = [f"{name}.__init__" if each.is_layer else name for name, each in READ.items()]
    real = asked(keras, f"[{listed} for f in [{', '.join(callees)}]]")
    for (name, function), parameters in zip(READ.items(), real, strict=True):
        positional, _, defaults = signature_of(function.parameters)
        own = [[each, repr(defaults[each]) if each in defaults else None] for each in positional]
        assert own == parameters, name


@on_one_host
def test_every_layer_takes_the_shared_keywords(keras):
    assert asked(keras, f"keras.layers.Cropping1D(**{LAYER_KEYWORDS}).cropping") == [1, 1]


@on_one_host
def test_every_name_of_these_kinds_is_read_or_refused(keras):
    modules = ["keras.layers", "keras.ops", "keras.ops.nn", "keras.ops.numpy", "keras.ops.image"]
    names = asked(keras, f"[f'{{m}}.{{n}}' for m in {modules} for n in dir(eval(m))]")
    words = ("conv", "pool", "pad", "crop", "resiz", "upsampl")
    of_these_kinds = {name for name in names if any(word in name.lower() for word in words)}
    assert of_these_kinds - READER.functions.keys() == {"keras.ops.convert_to_numpy", "keras.ops.convert_to_tensor"}  # fmt: skip


@pytest.mark.parametrize(
    ("call", "grad"),
    [
        ("layers.Conv2DTranspose(8, 3, 2, 'same')", "weights"),
        ("layers.DepthwiseConv2D(2, depth_multiplier=2)", "weights"),
        ("layers.GlobalAvgPool2D()", "input"),
        ("layers.Resizing(3, 5)", "input"),
    ],
)
def test_a_pasted_call_has_gradients(keras, call, grad):
    assert live_result(pasted(call, [1, 4, 4, 2], grad=grad), keras).verdict == "ok"


@on_one_host
def test_a_script_makes_a_call_of_several_steps_as_it_was_pasted(keras):
    made = pasted("layers.SeparableConv2D(3, 2, padding='same')", [1, 3, 3, 2])
    assert "keras.layers.SeparableConv2D(3, 2, padding='same')" in script_agrees_with_verdict(keras, made).text  # fmt: skip

"""TF.js's reader against TF.js itself."""

import json
import re
from random import Random

import pytest
from helpers import needs, script_agrees_with_verdict, values
from pasting import Sample, causes_among, pasted

from padcheck import api
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.registry import backend_from
from padcheck.backends.tfjs.calls import READER
from padcheck.engine.judge import live_result

pytestmark = pytest.mark.heavy

READ = {name: function for name, function in READER.functions.items() if function.op}
IMAGE = [1, 5, 6, 2]


def source_of_package(package, pattern):
    needs("tfjs-cpu")
    folder = backend_from("tfjs-cpu").packages() / "node_modules/@tensorflow" / package / "dist"
    text = "\n".join(path.read_text() for path in folder.glob(pattern))
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)


def test_each_function_has_its_own_parameters():
    source = source_of_package("tfjs-core", "ops/**/*.js")
    for name, function in READ.items():
        if name.startswith("tf.layers."):
            continue
        own = re.sub(r"tf\.(image\.)?", "", name).replace("fused.c", "fusedC").replace("fused.d", "fusedD")  # fmt: skip
        (listed,) = re.findall(rf"function {own}_\((?:{{ )?(.*?)(?: }})?\) {{", source)
        theirs = dict(re.findall(r"(\w+)(?: = (\[.*?\]|[^,]+))?", listed))
        if own == "maxPool3d":
            theirs["filterSize"] = ""  # It has a default, though later ones don't.
        ours = signature_of(function.parameters)
        defaults = {key: json.loads(each.replace("'", '"')) for key, each in theirs.items() if each}
        assert ours.names == tuple(theirs), name
        assert {key: each for key, each in ours.defaults.items() if each is not None} == defaults


def test_each_layer_is_known_and_has_its_own_keys():
    source = source_of_package("tfjs-layers", "**/*.d.ts")
    interfaces = {
        name: (base, re.findall(r"^    (\w+)\??:", body, re.M))
        for name, base, body in re.findall(r"interface (\w+)(?: extends (\w+))? {(.*?)\n}", source, re.S)
    }  # fmt: skip

    def keys_of(name):
        return {*interfaces[name][1], *keys_of(interfaces[name][0])} if name else set()

    exports = source_of_package("tfjs-layers", "exports_layers.d.ts")
    takes = dict(re.findall(r"function (\w+)\(args\??: (\w+)\)", exports))
    takes |= {name: takes[to] for name, to in re.findall(r"const (\w+): typeof (\w+)", exports) if to in takes}  # fmt: skip
    wanted = {name for name in takes if re.search("(?i)conv|pool|pad|crop|resiz|sampl|width", name)}
    assert wanted == {name.removeprefix("tf.layers.") for name in READER.functions if ".layers." in name}  # fmt: skip
    for name in wanted:
        if function := READ.get(f"tf.layers.{name}"):
            theirs = keys_of(takes[name])
            if name == "separableConv2d":  # Its constructor refuses these.
                theirs -= {"kernelInitializer", "kernelConstraint", "kernelRegularizer"}
            assert set(signature_of(function.parameters).names) == theirs, name


class Draw(Random):
    def cells(self, rank, most, lone=True):
        listed = [self.randint(1, most) for _ in range(rank)]
        return listed[0] if lone and self.random() < 0.5 else listed

    def pairs(self, count):
        return [[self.randint(0, 2), self.randint(0, 2)] for _ in range(count)]

    def input(self, rank, first=False, batched=False):
        size, channels = [self.randint(5, 7) for _ in range(rank)], self.randint(1, 3)
        batch = [self.randint(1, 2)] if batched or self.random() < 0.6 else []
        return [*batch, channels, *size] if first else [*batch, *size, channels]

    def steps(self, rank):
        """Stride and dilation, which TF.js takes only one at a time."""
        return (self.cells(rank, 3), 1) if self.random() < 0.7 else (1, self.cells(rank, 2))

    def pad(self, rank, first=False):
        spatial = [[0, 0]] * (2 - rank) + self.pairs(rank)
        listed = [[0, 0], [0, 0], *spatial] if first else [[0, 0], *spatial, [0, 0]]
        return self.choice(["same", "valid", self.randint(0, 1), *[listed] * (rank < 3)])


def text(name, *given):
    return f"{name}({', '.join(map(javascript, given))})"


def javascript(value):
    """A tuple holds a name."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {javascript(each)}' for key, each in value.items())}}}"
    return value[0] if isinstance(value, tuple) else json.dumps(value)


def filter_first(rank):
    return f"w.transpose({[*range(2, rank + 2), 1, 0]})"


def by_channel(w, channels, filter):
    return f"{w}.reshape([{channels}, -1, ...{filter}]).transpose([2, 3, 0, 1])"


def ramps_of_separable(channels, multiplier, outputs, filter):
    inner = channels * multiplier
    depthwise = by_channel(f"tf.range(1, {inner * filter[0] * filter[1] + 1})", channels, filter)
    pointwise = f"tf.range(1, {inner * outputs + 1}).reshape([{outputs}, {inner}]).transpose()"
    return depthwise, f"{pointwise}.reshape([1, 1, {inner}, {outputs}])"


def rank_of(name):
    return int(found[1]) if (found := re.search(r"(\d)[dD]", name)) else 2


def convolution(draw, name):
    rank, first = rank_of(name), name == "tf.conv2d" and draw.random() < 0.4
    shape, filter = draw.input(rank, first), draw.cells(rank, 3, lone=False)
    channels, outputs = shape[-3 if first else -1], draw.randint(1, 3)
    stride, dilation = draw.steps(rank)
    if rank == 1:
        stride, dilation = (each[0] if isinstance(each, list) else each for each in (stride, dilation))  # fmt: skip
    layout = "NCHW" if first else f"N{'DHW'[-rank:]}C"
    pad = draw.choice(["same", "valid"]) if rank == 3 or "separ" in name else draw.pad(rank, first)
    keys, w = {"filter": [*filter, channels, outputs]}, filter_first(rank)
    if "depthwise" in name:
        w = by_channel("w", channels, filter)
    if "separable" in name:
        keys |= {"out_channels": 2, "weights": "ramp"}
        call = text(name, ("x",), ("d",), ("p",), stride, pad, dilation)
        ramps = ", ".join(ramps_of_separable(channels, outputs, 2, filter))
        return Sample(call, shape, keys, f"const [d, p] = [{ramps}]; const y = {call};")
    call = text(name, ("x",), ("f",), stride, pad, layout, dilation)
    if "fused" in name:
        keys["bias"] = list(range(outputs * (channels if "depthwise" in name else 1)))
        given = {"strides": stride, "pad": pad, "dilations": dilation, "bias": ("b",)}
        call = text(name, {"x": ("x",), "filter": ("f",), **given})
    return Sample(call, shape, keys, f"const f = {w}; const y = {call};")


def transposed(draw, name):
    rank = rank_of(name)
    shape, filter = draw.input(rank), draw.cells(rank, 3, lone=False)
    strides, pad = draw.cells(rank, 3, lone=False), draw.choice(["same", "valid"])
    size = [
        (n - 1) * s + (1 if pad == "same" else k) + draw.randrange(s)
        for n, k, s in zip(shape[-rank - 1 : -1], filter, strides, strict=True)
    ]
    call = text(name, ("x",), ("f",), [*shape[: -rank - 1], *size, 2], strides, pad)
    code = f"const f = {filter_first(rank)}; const y = {call};"
    return Sample(call, shape, {"filter": filter}, code)


def pool(draw, name):
    rank, argmax = rank_of(name), "Argmax" in name
    shape, pad = draw.input(rank, batched=argmax), draw.pad(rank)
    # With one number for padding, unlike axes can make TF.js read outside its input.
    filter, stride = (draw.randint(n, 3) if isinstance(pad, int) else draw.cells(rank, 3) for n in (2, 1))  # fmt: skip
    rounding = [] if isinstance(pad, str) or argmax else [draw.choice([None, "floor", "ceil"])]
    call = text(name, ("x",), filter, stride, pad, *rounding)
    if name == "tf.pool":
        stride, dilation = draw.steps(2)
        kind, word = draw.choice(["max", "avg"]), draw.choice(["same", "valid"])
        call = text(name, ("x",), filter, kind, word, dilation, stride)
    return Sample(call, shape, {}, f"const y = {call}{'.result' * argmax};")


def pad(draw, name):
    axes = rank_of(name) if name[-2].isdigit() else draw.randint(1, 4)
    shape = [draw.randint(3, 5) for _ in range(axes)]
    pairs = draw.pairs(axes) if axes < 4 else [[0, 0], *draw.pairs(2), [0, 0]]
    last = draw.choice(["reflect", "symmetric"] if "mirror" in name else [0, -2.5, ("undefined",)])
    call = text(name, ("x",), pairs[0] if name == "tf.pad1d" else pairs, last)
    return Sample(call.replace("tf.", "tfjs."), shape, {}, f"const y = {call};")


def resize(draw, name):
    size, shape = draw.cells(2, 9, lone=False), draw.input(2, batched="crop" in name)
    given = [size, *draw.choice([[], [True], [False, True]])]
    if "crop" in name:
        boxes = [[draw.randint(-1, 9) / 8 for _ in range(4)] for _ in range(2)]
        images = [draw.randrange(shape[0]) for _ in boxes]
        given = [boxes, images, size, draw.choice(["bilinear", "nearest"]), -7]
    call = text(name, ("x",), *given)
    return Sample(call, shape, {}, f"const y = {call};")


def conv_layer_options(draw, name, channels):
    """The options, the keys beside the call, and the source of the layer's weights."""
    rank, keys = rank_of(name), {}
    filter, (stride, dilation) = draw.cells(rank, 3, lone=False), draw.steps(rank)
    options = {"kernelSize": filter, "strides": stride, "dilationRate": dilation}
    options |= {"padding": draw.choice(["same", "valid"]), "useBias": draw.random() < 0.6}
    weights, outputs = [filter_first(rank)], draw.randint(1, 3)
    if "depthwise" in name:
        options["depthMultiplier"], outputs = outputs, outputs * channels
        weights = [by_channel("w", channels, filter)]
    else:
        options["filters"] = outputs
    if "separable" in name:
        options["depthMultiplier"], keys["weights"] = 2, "ramp"
        weights = [*ramps_of_separable(channels, 2, outputs, filter)]
    if options["useBias"]:
        keys["bias"] = list(range(1, outputs + 1))
        weights.append(f"tf.range(1, {outputs + 1})")
    return options, keys, weights


def layer_options(draw, name):
    rank, method = rank_of(name), draw.choice(["bilinear", "nearest"])
    ends = draw.choice([1, [0, 2], draw.pairs(2)])
    window = {"poolSize": draw.cells(rank, 3), "strides": draw.choice([None, draw.cells(rank, 3)])}
    options = {
        "global": {},
        "zeroPadding": {"padding": ends},
        "cropping": {"cropping": ends},
        "centerCrop": {"height": draw.randint(1, 5), "width": draw.randint(1, 3)},
        "upSampling": {"size": draw.cells(2, 3, lone=False), "interpolation": method},
        "resizing": {"height": draw.randint(1, 9), "width": 4, "interpolation": method},
        "Pool": window | {"padding": draw.choice(["same", "valid"])},
    }
    return next(each for word, each in options.items() if word in name)


def layer(draw, name):
    rank, keys, weights = rank_of(name), {}, []
    # Two layers get channelsFirst wrong in ways that no cause names.
    has_format = "dataFormat" in READ[name].parameters and not re.search("conv1d|separ", name)
    first = has_format and draw.random() < 0.4
    shape = draw.input(rank, first, batched=not re.search("resizing|center", name))
    if "conv" in name.lower():
        options, keys, weights = conv_layer_options(draw, name, shape[1 if first else -1])
    else:
        options = layer_options(draw, name)
    options |= {"dataFormat": "channelsFirst"} if first else {}
    call = text(name, options)
    code = f"const layer = {call}; let y = layer.apply(x);"
    if weights:
        code += f"layer.setWeights([{', '.join(weights)}]); y = layer.apply(x);"
    if "global" in name:
        code += f"y = y.reshape({[shape[0], -1, *[1] * rank] if first else [shape[0], *[1] * rank, -1]});"  # fmt: skip
    return Sample(call + draw.choice(["", ".apply(x)"]), shape, keys, code)


def sample(draw, name):
    kinds = {"layers": layer, "transpose": transposed, "conv": convolution, "pool": pool, "pad": pad}  # fmt: skip
    return next((make for word, make in kinds.items() if word in name.lower()), resize)(draw, name)


def test_random_calls_give_their_reference_or_differ_by_a_named_cause(session_of):
    draw = Draw(0)
    samples = [sample(draw, name) for name in READ for _ in range(8)]
    causes = causes_among(session_of("tfjs-cpu"), samples)
    assert causes[None] > 0.8 * len(samples)
    assert set(causes) == {None, "ceil-keeps-outside-window", "dilation-ignored", "padding-refused", "same-unclamped", "size-from-first-axis"}  # fmt: skip


@pytest.mark.parametrize("backend", ["tfjs-cpu", "tfjs-wasm"])
def test_the_founding_fault_shows_as_pasted(session_of, backend):
    made = pasted("tf.maxPool3d(x, 1, [1,1,2], 'same')", [1, 1, 1, 4, 1], input="ramp")
    result = live_result(made, session_of(backend))
    assert (values(result), result.cause, result.kind) == ([2, 4], "same-unclamped", "bug")


@pytest.mark.parametrize(
    ("call", "shape", "keys"),
    [
        ("tf.avgPool(x, 2, 2, 'valid')", IMAGE[1:], {"grad": "input"}),
        ("tf.fused.conv2d({x, filter, strides: 2, pad: 'same', bias})", IMAGE, {"filter": 3, "grad": "weights"}),
        ("tf.layers.conv2d({filters: 3, kernelSize: [2, 3]})", IMAGE, {"grad": "input"}),
        ("tf.layers.depthwiseConv2d({kernelSize: 2, depthMultiplier: 2})", IMAGE, {"grad": "weights"}),
        ("tf.layers.separableConv2d({filters: 3, kernelSize: 2}).apply(x)", IMAGE, {"bias": [1, 2, 3]}),
        ("tf.layers.globalAveragePooling2d({})", IMAGE, {"grad": "input"}),
    ],
)  # fmt: skip
def test_gradients_and_scripts_run_as_pasted(session_of, call, shape, keys):
    made, session = pasted(call, shape, **keys), session_of("tfjs-cpu")
    assert live_result(made, session).verdict == "ok"
    assert call.partition("(")[0] in script_agrees_with_verdict(session, made).text


def test_pasted_calls_join_as_steps(session_of):
    calls = [
        "tf.layers.conv2d({filters: 2, kernelSize: 2})",
        "tf.layers.zeroPadding2d()",
        "tf.maxPool(x, 2, 2, 'same')",
    ]
    fused = {"call": "tf.fused.conv2d({x, filter: w, strides: 1, pad: 'same'})", "filter": 2}
    made = api.case(shape=IMAGE, steps=[*[{"call": call} for call in calls], fused])
    session = session_of("tfjs-cpu")
    assert live_result(made, session).verdict == "ok"
    code = session.backend.spell_case(made, made.tensors()).code
    assert re.findall(r"= (tf[\w.]+)", code) == [*[c.partition("(")[0] for c in calls], "tf.fused.conv2d"]  # fmt: skip

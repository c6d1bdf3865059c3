"""PyTorch's reader against the installed PyTorch."""

import inspect
import random
import re
from collections import Counter

import pytest
from helpers import needs, script_agrees_with_verdict
from pasting import Sample, causes_among, pasted

from padcheck import api
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.torch.calls import READER
from padcheck.engine.judge import result_of, run_trial

pytestmark = pytest.mark.heavy

READ = {name: function for name, function in READER.functions.items() if function.op}
MODES = {
    1: ["nearest", "nearest-exact", "area", "linear"],
    2: ["nearest", "nearest-exact", "area", "bilinear", "bicubic", "lanczos"],
    3: ["nearest", "nearest-exact", "area", "trilinear"],
}
CAUSES = {
    None,
    "unsupported",
    "lp-without-abs",
    "lp-scales-partial-windows",
    "unpool-size-guessed",
    "unpool-gradient-repeated",
    # With align_corners and antialias, or antialias to a width of 1, it breaks its own docs.
    "corners-shifted",
    "first-row-repeated",
    # It ignores a scale that leaves the size alone.
    "scale-recomputed",
}


@pytest.fixture(scope="module")
def torch():
    needs("torch")
    import torch

    return torch


def found(torch, name):
    module, _, last = name.rpartition(".")
    return getattr({"F": torch.nn.functional, "torch.nn": torch.nn, "torch": torch}[module], last)


class Draw(random.Random):
    """Random arguments for one function, by their names."""

    def cells(self, rank, least, most):
        if self.random() < 0.4:
            return self.randint(least, most)
        return self.choice([tuple, list])(self.randint(least, most) for _ in range(rank))

    def flag(self):
        return self.random() < 0.5

    def window(self, rank):
        return {
            "kernel_size": self.cells(rank, 2, 3),
            "stride": self.cells(rank, 1, 3),
            "padding": self.cells(rank, 0, 1),
            "dilation": self.cells(rank, 1, 2),
        }

    def conv(self, name, shape, rank):
        channels, transposed = shape[-rank - 1], "ranspose" in name
        groups = self.choice([1, channels])
        given = self.window(rank) | {"in_channels": channels, "groups": groups, "bias": self.flag()}
        given["out_channels"] = groups * self.randint(1, 2)
        if name == "torch.convolution":
            transposed = given["transposed"] = self.flag()
            given |= {key: [self.randint(1, 2)] * rank for key in ("stride", "padding", "dilation")}
            given["output_padding"] = [int(transposed and given["stride"][0] > 1)] * rank
        elif transposed and self.flag():
            given |= {"stride": self.cells(rank, 2, 3), "output_padding": self.cells(rank, 0, 1)}
        elif not transposed:
            given["padding_mode"] = self.choice(["zeros", "reflect", "replicate", "circular"])
            if self.flag():
                given |= {"padding": self.choice(["same", "valid"]), "stride": 1}
        return given

    def pool(self, name, shape, rank):
        given = self.window(rank) | {"norm_type": self.choice([1, 2, 4.0])}
        given |= {key: self.flag() for key in ("ceil_mode", "count_include_pad", "return_indices")}
        given["divisor_override"] = self.choice([None, 1, 5])
        if self.random() < 0.2 and re.match(r"torch\.nn|F\.(lp|max)", name):
            given["stride"] = None
        if rank == 1 and "lp" in name.lower():
            given["kernel_size"] = self.randint(1, 3)
        return given

    def unpool(self, name, shape, rank):
        return self.window(rank) | {"output_size": self.choice([None, shape[-rank:]])}

    def adaptive(self, name, shape, rank):
        size = self.cells(rank, 1, 9)
        if rank > 1 and not isinstance(size, int) and self.flag():
            size = (None, *size[1:])
        return {"output_size": size, "return_indices": self.flag()}

    def pad(self, name, shape, rank):
        mode = self.choice(["constant", "reflect", "replicate", "circular"])
        cells = tuple(self.randint(-1, 3) for _ in range(2 * rank))
        given = {"pad": cells, "padding": self.choice([cells, 2]), "mode": mode}
        if mode == "constant" or name != "F.pad":
            given["value"] = self.choice([0, 1.5, -2])
        return given | {"dim": -1, "start": self.choice([-3, 0, 2]), "length": self.randint(1, 3)}

    def resize(self, name, shape, rank):
        mode = self.choice(MODES[rank] if name == "F.interpolate" else MODES[rank][:5])
        given = {"mode": mode}
        if self.flag():
            given["size"] = self.cells(rank, 1, 12)
        else:
            scales = tuple(self.choice([0.3, 0.5, 0.7, 1, 1.1, 1.75, 2]) for _ in range(rank))
            given["scale_factor"] = self.choice([scales, scales[0]])
            given["recompute_scale_factor"] = self.choice([None, True, False])
        if "linear" in mode or mode == "bicubic":
            given["align_corners"] = self.choice([None, True, False])
        given["antialias"] = mode == "lanczos" or (mode in ("bilinear", "bicubic") and self.flag())
        return given

    def arguments(self, name):
        """The input's shape, and a value for some of the function's parameters, in their order."""
        function = READ[name]
        rank = int(digit[1]) if (digit := re.search(r"(\d)d", name)) else self.randint(1, 3)
        rank = 2 if name == "F.upsample_bilinear" else rank
        needs_n = function.op == "resize" or name == "torch.convolution"
        batch = [self.randint(1, 2)] if needs_n or self.random() < 0.7 else []
        shape = [*batch, self.randint(1, 3), *(self.randint(5, 8) for _ in range(rank))]
        kind = re.search("conv|unpool|adaptive|pad|resize|$", function.op)[0] or "pool"
        drawn, signature = getattr(self, kind)(name, shape, rank), signature_of(function.parameters)
        # These go with others, so that leaving one out would make the call wrong.
        tied = "size scale_factor mode antialias groups stride"
        given = {
            key: drawn[key]
            for key in signature.names
            if key in drawn
            and (key not in signature.defaults or key in tied.split() or self.random() < 0.7)
        }
        return shape, rank, drawn, given

    def written(self, name, sources):
        """The call, with as many arguments by position as happens to be possible."""
        pieces, by_position = [], True
        for parameter in signature_of(READ[name].parameters).names:
            by_position &= parameter in sources and self.random() < 0.8
            if parameter in sources:
                pieces.append(f"{'' if by_position else f'{parameter}='}{sources[parameter]}")
        return f"{name}({', '.join(pieces)})"


def sample(draw, name):
    shape, rank, drawn, given = draw.arguments(name)
    function, keys = READ[name], {}
    sources = {key: repr(value) for key, value in given.items()}
    if not function.is_layer:
        sources |= {"input": "x", "weight": "w", "indices": "indices"}
    has_bias = "conv" in function.op and given.get("bias", function.is_layer)
    if has_bias:
        keys["bias"] = [draw.randint(-9, 9) for _ in range(drawn["out_channels"])]
    if "conv" in function.op and not function.is_layer:
        keys |= {"filter": drawn["kernel_size"], "out_channels": drawn["out_channels"]}
        if "bias" in given:
            sources["bias"] = "b" if has_bias else "None"
    call = draw.written(name, sources)
    return Sample(call, shape, keys, code_for(call, function, rank, given, has_bias))


def code_for(call, function, rank, given, has_bias):
    lines, applied = [], "(x)" if function.is_layer else ""
    if function.op == "pool_unpool":
        window = given["kernel_size"], given["stride"], given.get("padding", 0)
        lines.append(f"x, indices = F.max_pool{rank}d(x, *{window}, return_indices=True)")
        applied = applied and "(x, indices)"
    if function.is_layer and "conv" in function.op:
        lines += [f"layer = {call}", "layer(x)", "layer.weight.data = w"]
        lines += ["layer.bias.data = b"] if has_bias else []
        call = "layer"
    return "\n".join([*lines, f"y = {call}{applied}", "y = y[0] if type(y) is tuple else y"])


def samples(seed, each):
    draw = Draw(seed)
    weight = {"F.interpolate": 20, "F.pad": 8, "torch.nn.Upsample": 5}
    return [sample(draw, name) for name in READ for _ in range(each * weight.get(name, 1))]


def test_no_call_of_these_ops_is_unknown(torch):
    like_an_op = re.compile("^(?!_|ssp).*(conv|pool|pad|upsampl|interpolate|narrow)", re.IGNORECASE)
    modules = {"F": torch.nn.functional, "torch.nn": torch.nn, "torch": torch}
    theirs = {
        f"{prefix}.{name}"
        for prefix, module in modules.items()
        for name in filter(like_an_op.match, dir(module))
        if callable(getattr(module, name))
    }
    assert theirs - READER.functions.keys() == set()
    assert all(callable(found(torch, name)) for name in READER.functions)


def own_parameters(torch, name):
    """Names, and defaults. A built-in has only its operator's schema, with lists for numbers."""
    function, last = found(torch, name), name.rpartition(".")[2]
    if not inspect.isbuiltin(function):
        # A max pool only chooses between two functions, which have the same parameters.
        function = getattr(torch.nn.functional, f"{last}_with_indices", function)
        listed = inspect.signature(function).parameters.values()
        return [(each.name, each.default) for each in listed]
    packet = getattr(torch.ops.aten, last)
    schema = getattr(packet, "input" if "input" in packet.overloads() else "default")._schema
    pairs = []
    for each in schema.arguments:
        default = each.default_value if each.has_default_value() else inspect.Parameter.empty
        if isinstance(default, list):
            default = default[0] if default else None
        pairs.append(("input" if each.name == "self" else each.name, default))
    return pairs


def test_the_parameters_are_pytorchs_own(torch):
    for name, function in READ.items():
        ours = signature_of(function.parameters)
        pairs = [(each, ours.defaults.get(each, inspect.Parameter.empty)) for each in ours.names]
        assert pairs == own_parameters(torch, name), name


def test_random_calls_give_the_reference_or_a_named_cause(session_of):
    causes = causes_among(session_of("torch"), samples(seed=1, each=4))
    assert causes.keys() <= CAUSES
    assert causes[None] > 0.8 * causes.total()


def test_gradients_of_random_calls(session_of):
    session, causes = session_of("torch"), Counter()
    for each in samples(seed=2, each=1):
        made = pasted(each.call, each.shape, **each.keys)
        for grad in ("input", "weights") if made.w_shape else ("input",):
            trial = run_trial(made.changed(grad=grad), session)
            causes[result_of("torch", trial, session).cause] += 1
    assert causes.keys() <= CAUSES
    assert causes[None] > 0.8 * causes.total()


def printed_layers(torch, seed, each):
    """Each layer as it was built, and the line that print(model) shows for it."""
    draw = Draw(seed)
    for name in [name for name, function in READ.items() if function.is_layer] * each:
        shape, _, _, given = draw.arguments(name)
        if given.get("value") == -2:
            given["value"] = float("-inf")
        line = repr(torch.nn.Sequential(found(torch, name)(**given))).splitlines()[1]
        call = draw.written(name, {key: repr(value) for key, value in given.items()})
        yield pasted(call.replace("-inf", "-math.inf"), shape), pasted(line, shape)


def test_a_printed_module_is_the_layer_or_warns_of_what_it_hides(torch):
    same = 0
    for built, printed in printed_layers(torch, seed=3, each=6):
        if built.meaning() == printed.meaning():
            same += 1
        else:
            assert "print(model) doesn't show" in "".join(printed.warnings), built.call.text
    assert same > 250


def test_a_printed_module_runs(torch, session_of):
    session = session_of("torch")
    trials = [run_trial(printed, session) for _, printed in printed_layers(torch, seed=4, each=1)]
    assert {result_of("torch", trial, session).cause for trial in trials} <= CAUSES


@pytest.mark.parametrize(
    ("call", "shape"),
    [
        ("nn.ConvTranspose2d(1, 2, 3, 2, 1)(x, output_size=(8, 7))", [1, 1, 4, 4]),
        ("nn.ConvTranspose1d(1, 2, 3, 2, 1, 1)(x, [2, 7])", [1, 4]),
        ("nn.MaxUnpool2d(2)(x, indices, output_size=(1, 1, 5, 5))", [1, 1, 5, 5]),
        ("nn.MaxUnpool1d(2)(x, indices, [5])", [1, 5]),
    ],
)
def test_a_layer_is_given_its_output_size(session_of, call, shape):
    session = session_of("torch")
    assert result_of("torch", run_trial(pasted(call, shape), session), session).verdict == "ok"


def test_pasted_steps_run_as_one_script(session_of):
    calls = ["nn.Conv2d(2, 3, 3)", "F.pad(x, (1, 0))", "nn.Conv2d(3, 1, 1)", "nn.MaxUnpool2d(2)"]
    chain = api.case(shape=[2, 7, 7], steps=[{"call": call} for call in calls])
    script = script_agrees_with_verdict(session_of("torch"), chain)
    assert "torch.nn.Conv2d(3, 1, 1)" in script.text

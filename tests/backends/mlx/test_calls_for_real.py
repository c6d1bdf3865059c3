"""MLX's reader against MLX itself: its signatures, and seeded random calls."""

from math import prod
from random import Random

import pytest
from helpers import script_agrees_with_verdict
from pasting import Sample, causes_among, pasted

from padcheck.backends.call import Call
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.mlx.calls import READER
from padcheck.engine.judge import live_result
from padcheck.ops.chain.case import ChainCase

pytestmark = pytest.mark.heavy


def numbers(random, count, low, high):
    return tuple(random.randint(low, high) for _ in range(count))


def per_axis(random, rank, low, high):
    if rank == 1 or random.random() < 0.3:
        return random.randint(low, high)
    return numbers(random, rank, low, high)


def weights(filter, groups, transposed, reverse=False):
    """A ramp in padcheck's order, for 4 channels in and 6 out, rearranged as MLX needs it."""
    ramp = f"np.arange(1, {24 // groups * prod(filter) + 1}, dtype='f')"
    if transposed:
        ramp += f".reshape{(groups, 4 // groups, 6 // groups, *filter)}.swapaxes(1, 2)"
    ramp += f".reshape{(6, 4 // groups, *filter)}"
    if reverse:
        ramp = f"np.flip({ramp}, {tuple(range(2, 2 + len(filter)))})"
    return f"w = mx.array(np.moveaxis({ramp}, 1, -1).copy())"


def conv(random):
    rank, transposed = random.randint(1, 3), random.random() < 0.5
    is_layer, shape = random.random() < 0.5, [2, *numbers(random, rank, 5, 7), 4]
    takes_groups = (rank == 1 and not is_layer) if transposed else rank < 3
    groups = random.choice([1, 2]) if takes_groups else 1
    filter, added = numbers(random, rank, 1, 3), random.randint(0, 1) if transposed else 0
    window = [per_axis(random, rank, *ends) for ends in ((1 + added, 3), (0, 2), (1, 2))]
    window += [added] if transposed else [groups] * takes_groups
    listed, w = ", ".join(map(str, window)), weights(filter, groups, transposed)
    if not is_layer:
        name = "conv_transpose" if transposed else "conv"
        call = f"mx.{name}{rank}d(x, w, {listed}{f', {groups}' if transposed else ''})"
        keys = {"filter": [6, *filter, 4 // groups], "weights": "ramp"}
        return Sample(call, shape, keys, f"{w}\ny = {call}")
    name, size = "ConvTranspose" if transposed else "Conv", filter if rank > 1 else filter[0]
    call = f"mlx.nn.{name}{rank}d(4, 6, {size}, {listed})"
    code = f"{w}\nlayer = {call}\nlayer.update(dict(weight=w, bias=b))\ny = layer(x)"
    return Sample(call, shape, {"weights": "ramp", "bias": [1, 2, 3, 4, 5, 6]}, code)


def conv_general(random):
    rank, flip = random.randint(1, 3), random.random() < 0.5
    groups, filter = random.choice([1, 2]) if rank < 3 else 1, numbers(random, rank, 1, 3)
    stride, spread = random.sample([numbers(random, rank, 1, 2), (1,)], 2)
    ends = tuple(list(numbers(random, rank, -1, 3)) for _ in range(2))
    padding = random.choice([ends, ends, 1, list(numbers(random, rank, 0, 2))])
    call = f"mx.conv_general(x, w, {stride}, {padding}, {per_axis(random, rank, 1, 2)}, {spread}"
    call += f", {groups}, flip={flip})"
    transposed = max(spread) > 1 or (flip and max(stride) == 1)
    code = f"{weights(filter, groups, transposed, flip != transposed)}\ny = {call}"
    keys = {"filter": [6, *filter, 4 // groups], "weights": "ramp"}
    return Sample(call, [2, *numbers(random, rank, 7, 8), 4], keys, code)


def convolve(random):
    call = f"mx.convolve(x, w, mode={random.choice(['full', 'same', 'valid'])!r})"
    code = f"w = w[0, 0]\ny = {call}"
    return Sample(call, [random.randint(4, 6)], {"filter": random.randint(1, 4)}, code)


def pool(random):
    rank = random.randint(1, 3)
    window = [per_axis(random, rank, *ends) for ends in ((2, 4), (1, 3), (0, 1))]
    listed = ", ".join(map(str, window[: random.randint(1, 3)]))
    call = f"mlx.nn.{random.choice(['Max', 'Avg'])}Pool{rank}d({listed})(x)"
    return Sample(call, [2, *numbers(random, rank, 4, 7), 3])


def pad(random):
    layout = random.choice(["W", "HW", "HWC", "NHWC", "NCHW"])
    widths = [(0, 0) if axis in "NC" else numbers(random, 2, 0, 7) for axis in layout]
    if len(layout) < 3:
        widths = random.choice([widths, 2, (1, 2), [(3, 0)], (1,)])
    mode = random.choice(["'edge'", "'reflect'", "'symmetric'", "constant_values=-2"])
    return Sample(f"mx.pad(x, {widths}, {mode})", list(numbers(random, len(layout), 2, 5)))


def upsample(random):
    rank, mode = random.randint(1, 3), random.choice(["nearest", "linear", "cubic"])
    scales = tuple(random.choice([0.5, 0.75, 1, 1.25, 1.5, 2, 2.3]) for _ in range(rank))
    flags = ["", ", align_corners=True"] + [", antialias=True"] * (mode != "nearest")
    scale = random.choice([scales, scales[0]])
    call = f"mlx.nn.Upsample({scale}, {mode!r}{random.choice(flags)})(x)"
    return Sample(call, [1, *numbers(random, rank, 2, 8), 2])


@pytest.mark.parametrize("draw", [conv, conv_general, convolve, pool, pad, upsample])
def test_random_calls_give_what_was_read(session_of, draw):
    random = Random(11)
    samples = [draw(random) for _ in range(60)]
    assert causes_among(session_of("mlx"), samples) == {None: len(samples)}


@pytest.mark.parametrize("name", READER.functions)
def test_each_parameter_list_is_mlxs_own(session_of, name):
    signature = signature_of(READER.functions[name].parameters)
    ours = [
        (n, n in signature.positional, signature.defaults.get(n, "required"))
        for n in signature.names
    ]
    # The functions are compiled, and have their signature as the first line of their docs.
    code = f"""
import inspect
function = {name}
if not isinstance(function, type):
    scope, header = dict(), function.__doc__.splitlines()[0]
    exec("from __future__ import annotations\\ndef " + header + ": pass", scope)
    function = scope[function.__name__]
theirs = [
    (p.name, p.kind != p.KEYWORD_ONLY, "required" if p.default is p.empty else p.default)
    for p in inspect.signature(function).parameters.values()
]
assert theirs == {ours}, theirs
y = mx.ones(1)"""
    (outcome,) = session_of("mlx").call([Call(code, {})])
    assert outcome.values is not None, outcome


@pytest.mark.parametrize("grad", ["input", "weights"])
@pytest.mark.parametrize(
    ("call", "keys"),
    [
        ("mlx.nn.Conv2d(2, 4, 3, 2, 1, groups=2)", {}),
        ("mlx.nn.ConvTranspose2d(2, 3, (2, 3), 2)", {}),
        ("mx.conv_general(x, w, 2, flip=True)", {"filter": [3, 2, 3, 2]}),
    ],
)
def test_gradients_run_as_pasted(session_of, call, keys, grad):
    made = pasted(call, [1, 5, 6, 2], grad=grad, **keys)
    assert live_result(made, session_of("mlx")).verdict == "ok"


def test_pasted_layers_run_in_a_chain(session_of):
    first = pasted("mlx.nn.Conv1d(1, 1, 2)", [1, 5, 1], weights=[1, 10], bias=[1])
    second = pasted("mlx.nn.MaxPool1d(2)", [1, 4, 1])
    chain = ChainCase(shape=[1, 5, 1], layout="NWC", input="ramp", steps=[first, second])
    result = live_result(chain, session_of("mlx"))
    assert (result.verdict, result.output.values.ravel().tolist()) == ("ok", [33, 55])


def test_a_script_makes_the_pasted_call(session_of):
    made = pasted("mlx.nn.ConvTranspose1d(2, 3, 2, 2)", [1, 4, 2])
    assert "ConvTranspose1d(2, 3, 2, 2)" in script_agrees_with_verdict(session_of("mlx"), made).text

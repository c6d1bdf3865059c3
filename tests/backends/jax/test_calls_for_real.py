"""JAX's reader against JAX itself: its signatures, and seeded random calls."""

from math import prod
from random import Random

import pytest
from helpers import script_agrees_with_verdict
from pasting import Sample, causes_among, pasted

from padcheck.backends.call import Call
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.jax.calls import READER
from padcheck.engine.judge import live_result
from padcheck.ops.chain.case import ChainCase

pytestmark = pytest.mark.heavy


def numbers(random, count, low, high):
    return tuple(random.randint(low, high) for _ in range(count))


def pairs(random, count, low, high):
    return [numbers(random, 2, low, high) for _ in range(count)]


def weighted(call, shape, whole, code_for_w):
    """The test builds w itself: a ramp in padcheck's order, rearranged as the call needs it."""
    code = f"w = {code_for_w}\ny = {call}"
    return Sample(call, list(shape), {"filter": list(whole), "weights": "ramp"}, code)


def ramp(*shape):
    return f"np.arange(1, {prod(shape) + 1}, dtype='f').reshape({shape})"


def spatial_input(random, channels):
    axes = random.choice(["W", "H", "HW", "XY", "HWD"])
    lhs = random.choice([f"NC{axes}", f"N{axes}C"])
    size = dict(zip(axes, numbers(random, len(axes), 6, 8), strict=True)) | {"N": 2, "C": channels}
    return axes, lhs, [size[axis] for axis in lhs]


def conv(random):
    name = random.choice(["conv", "conv_with_general_padding"] + ["conv_general_dilated"] * 3)
    is_general = name == "conv_general_dilated"
    groups = random.choice([1, 2]) if is_general else 1
    axes, lhs, shape = spatial_input(random, 4)
    rank, rhs = len(axes), random.choice([f"OI{axes}", f"{axes}IO", f"O{axes}I"])
    if not is_general:
        shape, rhs = [2, 4, *numbers(random, rank, 6, 8)], f"OI{axes}"
    filter, stride = numbers(random, rank, 1, 3), numbers(random, rank, 1, 3)
    padding = random.choice(["SAME", "valid", "SAME_LOWER", pairs(random, rank, -1, 2)])
    spread = numbers(random, rank, 1, 2) if name != "conv" and random.random() < 0.4 else None
    w = ramp(6, 4 // groups, *filter)
    if spread and max(spread) > 1:
        stride, padding = (1,) * rank, pairs(random, rank, -1, 4)
        by_group = ramp(groups, 4 // groups, 6 // groups, *filter)
        w = f"{by_group}.swapaxes(1, 2).reshape{(6, 4 // groups, *filter)}"
        w = f"np.flip({w}, {tuple(range(2, rank + 2))})"
    call = f"lax.{name}(x, w, {stride}, {padding!r}"
    if name != "conv":
        dilation = tuple(random.randint(1, 2) if cells < 3 else 1 for cells in filter)
        call += f", {spread}, {dilation}"
    if is_general:
        call += f", {(lhs, rhs, lhs)}, feature_group_count={groups}"
    lengths = dict(zip(f"OI{axes}", (6, 4 // groups, *filter), strict=True))
    whole = [lengths[axis] for axis in rhs]
    return weighted(f"{call})", shape, whole, f"np.einsum('OI{axes}->{rhs}', {w})")


def conv_transpose(random):
    axes, lhs, shape = spatial_input(random, 2)
    rank, flips = len(axes), random.random() < 0.5
    filter = numbers(random, rank, 1, 4)
    padding = random.choice(["SAME", "VALID", pairs(random, rank, 0, 2), pairs(random, rank, 0, 2)])
    call = f"lax.conv_transpose(x, w, {numbers(random, rank, 1, 3)}, {padding!r}"
    call += f", {random.choice([None, numbers(random, rank, 1, 2)])}, transpose_kernel={flips}"
    call += f", use_consistent_padding={random.random() < 0.5}"
    rhs = f"{axes}IO"
    if lhs[1] == "C" or random.random() < 0.5:
        rhs = random.choice([rhs, f"OI{axes}"])
        call += f", dimension_numbers={(lhs, rhs, lhs)}"
    w, held = ramp(2, 3, *filter), f"OI{axes}" if flips else f"IO{axes}"
    if not flips:
        w = f"np.flip({w}, {tuple(range(2, rank + 2))})"
    lengths = dict(zip(held, (2, 3, *filter), strict=True))
    whole = [lengths[axis] for axis in rhs]
    return weighted(f"{call})", shape, whole, f"np.einsum('{held}->{rhs}', {w})")


def signal(random):
    ranks = {"jnp.convolve": 1, "jnp.correlate": 1}
    for name in ("convolve", "correlate", "fftconvolve", "convolve2d", "correlate2d"):
        ranks[f"jax.scipy.signal.{name}"] = 2 if name.endswith("2d") else random.randint(1, 3)
    name, rank = random.choice(list(ranks.items()))
    mode = random.choice(["", ", 'full'", ", 'same'", ", mode='same'", ", 'valid'"])
    filter = numbers(random, rank, 1, 4)
    return weighted(f"{name}(x, w{mode})", numbers(random, rank, 4, 6), filter, ramp(*filter))


def any_axes(random):
    """A shape, and whether each of its axes is spatial."""
    layout = random.choice(["W", "HW", "HWC", "NWC", "NHWC", "NCHW", "NDHWC"])
    return list(numbers(random, len(layout), 5, 7)), [axis not in "NC" for axis in layout]


def on_spatial(spatial, draw, neutral):
    return tuple(draw() if is_spatial else neutral for is_spatial in spatial)


def reduce_window(random):
    shape, spatial = any_axes(random)
    start = random.choice(["-jnp.inf, lax.max", "0., jax.lax.add", "-np.inf, jnp.maximum"])
    filter, stride = (on_spatial(spatial, lambda: random.randint(1, 3), 1) for _ in range(2))
    least = -1 if max(filter) > 1 else 0  # XLA aborts on a cropped window of one cell.
    numbered = on_spatial(spatial, lambda: numbers(random, 2, least, 1), (0, 0))
    padding = random.choice(["VALID", "SAME", "SAME_LOWER", numbered])
    dilation = tuple(random.randint(1, 2) if cells == 2 else 1 for cells in filter)
    window = f"{filter}, {stride}, {padding!r}, window_dilation={dilation}"
    return Sample(f"lax.reduce_window(x, {start}, {window})", shape)


def pad(random):
    shape, spatial = any_axes(random)
    widths = on_spatial(spatial, lambda: numbers(random, 2, 0, 8), (0, 0))
    if all(spatial):
        widths = random.choice([widths, 2, (1, 2), ((3, 0),), (1,)])
    mode = random.choice(["'edge'", "'wrap'", "'reflect'", "'symmetric'", "constant_values=-2"])
    config = on_spatial(spatial, lambda: (*numbers(random, 2, -2, 2), 0), (0, 0, 0))
    starts = on_spatial(spatial, lambda: random.randint(-7, 7), 0)
    lengths = [3 if is_spatial else n for n, is_spatial in zip(shape, spatial, strict=True)]
    calls = [
        *[f"jnp.pad(x, {widths}, {mode})"] * 3,
        f"lax.pad(x, 1.5, {config})",
        f"lax.slice(x, {[abs(start) % 3 for start in starts]}, {lengths})",
        f"lax.dynamic_slice(x, {starts}, {lengths})",
    ]
    return Sample(random.choice(calls), shape)


KERNELS = ["bilinear", "cubic", "cubic-pytorch", "lanczos3", "lanczos5", "area"]


def resize(random):
    shape, spatial = any_axes(random)
    new = [random.randint(1, 12) if s else n for n, s in zip(shape, spatial, strict=True)]
    method = random.choice([*map(repr, KERNELS), "jax.image.ResizeMethod.NEAREST"])
    antialias = random.choice(["", ", antialias=False"])
    return Sample(f"jax.image.resize(x, {new}, {method}{antialias})", shape)


def scale_and_translate(random):
    shape, spatial = any_axes(random)
    axes = [axis for axis, is_spatial in enumerate(spatial) if is_spatial]
    scales = [random.choice([0.5, 0.75, 1.25, 1.5, 2.0]) for _ in axes]
    new = list(shape)
    for axis, scale in zip(axes, scales, strict=True):
        new[axis] = int(shape[axis] * scale)
    method, antialias, shifts = random.choice(KERNELS), random.random() < 0.5, [0.0] * len(axes)
    if method != "area" and not antialias:
        scales = [(new[axis] - 1) / (shape[axis] - 1) for axis in axes]
        shifts = [0.5 * (1 - scale) for scale in scales]
    call = f"jax.image.scale_and_translate(x, {new}, {axes}, {{}}, {{}}, {method!r}, {antialias})"
    code = call.format(f"jnp.array({scales})", f"jnp.array({shifts})")
    return Sample(call.format(scales, shifts), shape, code=f"y = {code}")


@pytest.mark.parametrize(
    ("draw", "count"),
    [
        (conv, 15),
        (conv_transpose, 12),
        (signal, 15),
        (reduce_window, 12),
        (pad, 15),
        (resize, 10),
        (scale_and_translate, 3),
    ],
)
def test_random_calls_give_what_was_read(session_of, draw, count):
    random = Random(11)
    samples = [draw(random) for _ in range(count)]
    assert causes_among(session_of("jax"), samples) == {None: count}


@pytest.mark.parametrize("name", [name for name, each in READER.functions.items() if each.op])
def test_each_parameter_list_is_jaxs_own(session_of, name):
    signature = signature_of(READER.functions[name].parameters)
    # jnp.pad takes the rest as **kwargs, and precision's default is an enum in jax.image.
    names = signature.positional if name == "jnp.pad" else signature.names
    ours = [(n, n in signature.positional, signature.defaults.get(n, "required")) for n in names]
    code = f"""
import inspect
theirs = [
    (p.name, p.kind != p.KEYWORD_ONLY, "required" if p.default is p.empty else p.default)
    for p in inspect.signature({name}).parameters.values() if p.kind != p.VAR_KEYWORD
]
theirs = [(*each[:2], "highest") if each[2] is lax.Precision.HIGHEST else each for each in theirs]
assert theirs == {ours}, theirs
y = np.ones(1)"""
    (outcome,) = session_of("jax").call([Call(code, {})])
    assert outcome.values is not None, outcome


@pytest.mark.parametrize(
    ("call", "shape", "keys"),
    [
        ("lax.conv_transpose(x, w, (3,), 'VALID')", [1, 4, 2], {"filter": [2, 2, 3], "grad": "weights"}),
        ("jnp.convolve(x, w, 'same')", [5], {"filter": 4, "grad": "weights"}),
        ("lax.reduce_window(x, 0, lax.add, (2, 2, 1), (2, 2, 1), 'SAME')", [5, 5, 3], {"grad": "input"}),
        ("lax.reduce_window(x, 0, jnp.add, (2,))", [5], {}),
        ("lax.pad(x, 0, [(1, -1, 0)])", [5], {}),
    ],
)  # fmt: skip
def test_gradients_and_whole_numbers_run_as_pasted(session_of, call, shape, keys):
    assert live_result(pasted(call, shape, **keys), session_of("jax")).verdict == "ok"


def test_pasted_calls_run_in_a_chain(session_of):
    first = pasted("jnp.pad(x, 1, 'edge')", [3], input="ramp")
    second = pasted("jnp.correlate(x, w)", [5], weights=[1, 10])
    chain = ChainCase(shape=[3], input="ramp", steps=[first, second])
    result = live_result(chain, session_of("jax"))
    assert (result.verdict, result.output.values.ravel().tolist()) == ("ok", [11, 21, 32, 33])


def test_a_script_makes_the_pasted_call(session_of):
    call = "lax.conv_with_general_padding(x, w, (1,), [(3, 0)], (2,), None)"
    script = script_agrees_with_verdict(session_of("jax"), pasted(call, [1, 2, 3], filter=2))
    assert call in script.text

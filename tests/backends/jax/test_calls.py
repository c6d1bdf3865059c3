"""What JAX's calls are read as, and which are refused. None of this needs JAX."""

import pytest
from pasting import pasted, problem_with

from padcheck.backends.call import Unsupported
from padcheck.backends.registry import backend_from

TENS = {"weights": [1, 10]}
NHWC = "dimension_numbers=('NHWC', 'HWIO', 'NHWC')"


def right_values(call, shape, **keys):
    made = pasted(call, shape, input="ramp", **keys)
    return made.in_layout(made.answer(made.tensors()).values).ravel().tolist()


@pytest.mark.parametrize(
    ("call", "shape", "keys", "expected"),
    [
        ("lax.conv(x, w, (1,), 'SAME')", [1, 1, 3], TENS, [21, 32, 3]),
        ("jax.lax.conv_general_dilated(x, w, (1,), 'SAME_LOWER')", [1, 1, 3], TENS, [10, 21, 32]),
        ("lax.conv_general_dilated(x, w, (1,), [(-1, 1)])", [1, 1, 3], TENS, [32, 3]),
        ("lax.conv_general_dilated(x, w, (1,), [(1, 1)], (2,))", [1, 1, 2], TENS, [1, 10, 2, 20]),
        ("lax.conv_transpose(x, w, (3,), 'VALID')", [1, 2, 1], TENS, [1, 10, 0, 2, 20, 0]),
        ("lax.conv_transpose(x, w, (2,), [(0, 0)])", [1, 2, 1], TENS, [10, 2]),
        ("lax.conv_transpose(x, w, (2,), [(0, 0)], use_consistent_padding=True)", [1, 2, 1], TENS, [1, 10, 2, 20]),
        ("jnp.convolve(x, w)", [3], TENS, [1, 12, 23, 30]),
        ("jnp.convolve(x, w, mode='same')", [3], TENS, [1, 12, 23]),
        ("jax.numpy.correlate(x, w)", [3], TENS, [21, 32]),
        ("jnp.correlate(x, w, 'same')", [3], TENS, [10, 21, 32]),
        ("jsp.signal.correlate2d(x, w, 'same')", [1, 3], {"weights": [[1, 10]]}, [21, 32, 3]),
        ("lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 1), (1, 2, 1), 'SAME')", [1, 3, 1], {}, [2, 3]),
        ("lax.reduce_window(x, 0., lax.add, (2,))", [3], {}, [3, 5]),
        ("lax.pad(x, 7., [(1, -1, 0)])", [3], {}, [7, 1, 2]),
        ("jnp.pad(x, (2, 0), mode='symmetric')", [3], {}, [2, 1, 1, 2, 3]),
        ("jnp.pad(x, 1, constant_values=(5, 5))", [1], {}, [5, 1, 5]),
        ("lax.dynamic_slice(x, (3,), (2,))", [4], {}, [3, 4]),
        ("jax.image.resize(x, (2,), 'nearest')", [4], {}, [2, 4]),
        ("jax.image.resize(x, (2,), 'bilinear')", [4], {}, [12 / 7, 23 / 7]),
        ("jax.image.resize(x, (2,), 'bilinear', antialias=False)", [4], {}, [1.5, 3.5]),
        ("jax.image.scale_and_translate(x, (3,), (0,), [2.], [-0.5], 'linear')", [2], {}, [1, 1.5, 2]),
    ],
)  # fmt: skip
def test_everyday_calls_have_these_values(call, shape, keys, expected):
    assert right_values(call, shape, **keys) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("call", "shape", "keys", "layout"),
    [
        ("lax.conv(x, w, (1, 1), 'VALID')", [1, 3, 5, 5], {"filter": 2}, "NCHW"),
        ("lax.conv_transpose(x, w, (1, 1), 'VALID')", [1, 5, 5, 3], {"filter": 2}, "NHWC"),
        (f"lax.conv_general_dilated(x, w, (1, 1), 'SAME', {NHWC})", [1, 5, 5, 3], {"filter": 2}, "NHWC"),
        ("jax.image.resize(x, (1, 3, 2, 2), 'linear')", [1, 3, 5, 5], {}, "NCHW"),
        ("jax.image.resize(x, (2, 2, 3), 'linear')", [5, 5, 3], {}, "HWC"),
    ],
)  # fmt: skip
def test_the_layout_follows_from_the_call(call, shape, keys, layout):
    assert pasted(call, shape, **keys).layout == layout


@pytest.mark.parametrize(("flips", "filter"), [(False, [2, 3, 8]), (True, [2, 8, 3])])
def test_transpose_kernel_swaps_the_channels_and_flips_the_filter(flips, filter):
    call = f"lax.conv_transpose(x, w, (2,), 'SAME', transpose_kernel={flips})"
    made = pasted(call, [1, 4, 3], filter=filter)
    assert made.out_channels == 8
    assert any("reversed" in warning for warning in made.warnings) != flips


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("lax.conv_general_dilated(x, w, (1, 1), 'SAME', (2, 2))", "padding: with lhs_dilation it takes only numbers"),
        ("lax.conv_general_dilated(x, w, (2, 2), [(0, 0), (0, 0)], (2, 2))", "lhs_dilation: with a stride too"),
        ("lax.conv_general_dilated(x, w, (1, 1), 'SAME', batch_group_count=2)", "batch_group_count"),
        ("lax.conv_general_dilated(x, w, (1, 1), 'SAME', None, None, dn)", "dimension_numbers: dn is a name"),
        ("lax.conv_general_dilated(x, w, (1, 1), 'SAME', None, None, ('NHWC', 'HWIO', 'NCHW'))", "another layout"),
        ("lax.conv_general_dilated(x, w, (1, 1), 'SAME', None, None, ('NHWC', 'WHIO', 'NHWC'))", "reorders"),
        ("lax.conv(x, w, 1, 'SAME')", "window_strides: got 1"),
        ("lax.conv(x, w, (1, 1), 'SAME', preferred_element_type=jnp.bfloat16)", "another type"),
        ("lax.conv_transpose(x, w, (2, 2), 'SAME_LOWER')", "one of 'VALID', 'SAME'"),
        ("lax.conv_transpose(x, w, (2, 2), [[0, 0], [0, 0]], use_consistent_padding=True)", "must be a tuple"),
        ("lax.conv_general_dilated_patches(x, (2, 2), (1, 1), 'SAME')", "lists each window's cells"),
        ("lax.reduce_window(x, 0., lax.max, (1, 2, 2, 1))", "with lax.max, write -jnp.inf"),
        ("lax.reduce_window(x, jnp.inf, lax.min, (1, 2, 2, 1))", "a maximum or a sum"),
        ("lax.reduce_window(x, 0., 'lax.add', (1, 2, 2, 1))", "it takes lax.max or lax.add"),
        ("lax.reduce_window(x, 0., lax.add, (1, 2, 2, 1), base_dilation=(1, 2, 2, 1))", "base_dilation"),
        ("lax.pad(x, 0., [(0, 0, 0), (0, 0, 1), (0, 0, 0), (0, 0, 0)])", "between the input's cells"),
        ("jnp.pad(x, 1)", "can't be the spatial ones"),
        ("jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)), 'maximum')", "computes the cells"),
        ("jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)), 'reflect', reflect_type='odd')", "reflect_type"),
        ("jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)), 'edge', constant_values=0)", "doesn't take it"),
        ("jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)), constant_values=(1, 2))", "more than one value"),
        ("jax.image.resize(x, (2, 2), 'linear')", "a list of 4"),
        ("jax.image.scale_and_translate(x, (1, 8, 4, 4), (1,), [2.], [0.3], 'linear')", "no coordinate rule"),
        ("jax.image.scale_and_translate(x, (1, 12, 4, 4), (1,), [3.], [-1.], 'linear')", "past the input's edge"),
        ("jnp.resize(x, (2, 2))", "repeats the flattened cells"),
    ],
)  # fmt: skip
def test_what_is_refused_says_why(call, says):
    keys = {"filter": 2} if ", w," in call else {}
    assert says in problem_with(call, [1, 4, 4, 4], **keys)


def test_a_filter_that_would_change_places_with_the_input_is_refused():
    assert "longer than the input" in problem_with("jnp.convolve(x, w, 'same')", [2], filter=3)


def test_a_lower_precision_is_not_judged_on_a_gpu():
    made = pasted("lax.conv(x, w, (1,), 'SAME', lax.Precision.DEFAULT)", [1, 1, 3], filter=2)
    assert "lax.Precision.DEFAULT" in backend_from("jax").spell(made, made.tensors()).code
    with pytest.raises(Unsupported, match="less than float32"):
        backend_from("jax-cuda").spell(made, made.tensors())

"""Many calls as one jitted function, for a sweep."""

from __future__ import annotations

from collections.abc import Sequence

from padcheck.backends.call import Call
from padcheck.backends.python.functions import compiled_together

# Most of jax.numpy is jitted too, and each would be traced apart, only for XLA to inline it.
_ONE_TRACE = "jax.jit\n@jax.disable_jit()"

# Tracing and lowering a resize's weights is most of its cost, and twins have the same ones. XLA
# would merge the copies anyway. This rests on JAX's internals, so any other release is left alone.
SHARING_WEIGHTS = """
import contextlib

def numbers_of(value):
    constant = value.get_const() if isinstance(value, jax.core.Tracer) else None
    is_known = constant is not None and not isinstance(constant, jax.core.Tracer)
    return np.asarray(constant) if is_known else value

@contextlib.contextmanager
def sharing_weights():
    if not jax.__version__.startswith("0.10."):
        yield
        return
    from jax._src.image import scale as module
    warp, weights, known = module._scale_and_translate, module.compute_weight_mat, {}

    def warp_by_numbers(x, shape, axes, scale, translation, *more, **named):
        return warp(x, shape, axes, numbers_of(scale), numbers_of(translation), *more, **named)

    def shared_weights(*arguments, **named):
        if any(isinstance(each, jax.Array) for each in arguments):
            return weights(*arguments, **named)
        key = *arguments, *map(type, arguments), *named.items()
        if key not in known:
            known[key] = weights(*arguments, **named)
        return known[key]

    module._scale_and_translate, module.compute_weight_mat = warp_by_numbers, shared_weights
    try:
        yield
    finally:
        module._scale_and_translate, module.compute_weight_mat = warp, weights
"""


def jitted_together(calls: Sequence[Call]) -> Call:
    # A gradient has a trace of its own, which nothing that is made in it may outlive.
    has_gradient = any("dy" in call.arrays for call in calls)
    decorators = _ONE_TRACE if has_gradient else f"{_ONE_TRACE}\n@sharing_weights()"
    together = compiled_together(calls, decorators)
    # JAX keeps thousands of compiled programs, which in a sweep come to gigabytes.
    together.code = f"jax.clear_caches()\n{together.code}"
    return together

"""Reads TensorFlow's calls, and TF1's, whether or not those say compat.v1."""

from __future__ import annotations

from padcheck.backends.calls.reader import Reader
from padcheck.backends.calls.signature import signature_of
from padcheck.backends.calls.syntax import Invocation, Name
from padcheck.backends.tensorflow.calls import (
    convolutions,
    layers,
    others,
    pads,
    pools,
    resizes,
    transposed,
)
from padcheck.backends.tensorflow.calls.common import V1, unowned

_INSTALLED = {
    name: function
    for module in (convolutions, transposed, pools, pads, resizes, layers, others)
    for name, function in module.FUNCTIONS.items()
}
_IN_TF1 = {f"tf.{name.removeprefix(V1)}": name for name in _INSTALLED if name.startswith(V1)}
"""For each name as TF1 had it, where that function is now."""
_TF1_PREFIXES = (V1, "tensorflow.compat.v1.", "tf1.")


def _fits(name: str, invocation: Invocation) -> bool:
    if name not in _INSTALLED:
        return False
    return invocation.keywords.keys() <= set(signature_of(_INSTALLED[name].parameters).names)


def _in_its_version(invocation: Invocation, bare: bool) -> Invocation:
    """A call is TF1's if only TF1 has its name, or one of its keywords."""
    name = invocation.callee
    former = _IN_TF1.get(name, name)
    is_former = name not in _INSTALLED or (
        _fits(former, invocation) and not _fits(name, invocation)
    )
    if not is_former:
        return invocation
    warning = f"TensorFlow 2 doesn't take this call as it stands, so it is read as TF1's, {former}."
    return invocation._replace(callee=former, warnings=(warning,))


def _is_python(invocation: Invocation) -> bool:
    """In TF.js a layer takes one object, and pad's third argument is its value, not a mode."""
    if invocation.callee.startswith("tf.layers."):
        return not any(isinstance(each, dict) for each in invocation.positional[:1])
    if invocation.callee != "tf.pad" or invocation.keywords or len(invocation.positional) != 3:
        return True
    third = invocation.positional[2]
    if isinstance(third, Name):
        return not third.text.startswith(("Infinity", "NaN", "Number.", "undefined"))
    return not isinstance(third, int | float)


READER = Reader(
    framework="TensorFlow",
    prefixes={
        **dict.fromkeys(["tf.", "tensorflow.", "tf.compat.v2.", "tensorflow.compat.v2."], "tf."),
        **dict.fromkeys(_TF1_PREFIXES, V1),
        **{f"{prefix}raw_ops.": "tf.raw_ops." for prefix in ("tf.", *_TF1_PREFIXES)},
        "tf.nn.": "tf.nn.",  # Unlike tf., it can't be TF.js's.
        "ResizeMethod.": "tf.image.ResizeMethod.",
        "tnp.": "tf.experimental.numpy.",
    },
    functions=unowned({old: _INSTALLED[new] for old, new in _IN_TF1.items()}) | _INSTALLED,
    constants=resizes.CONSTANTS | {name: name for name in ("tf.int32", "tf.int64")},
    prepare=_in_its_version,
    claims=_is_python,
    unread=others.UNREAD,
)

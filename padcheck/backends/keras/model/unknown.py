"""Which rule a node has, and what can be said of one that has none."""

from __future__ import annotations

import re
from collections.abc import Sequence

from padcheck.backends.keras.calls.common import LAYER_KEYWORDS
from padcheck.backends.keras.model.applied import Rule
from padcheck.backends.keras.model.layer_rules import (
    APPLICATION_RULES,
    LAYER_RULES,
    WITHOUT_WINDOWS,
)
from padcheck.backends.keras.model.nodes import Node, axes_of
from padcheck.backends.keras.model.op_rules import OP_RULES, rule_name
from padcheck.backends.keras.model.windows import owner_of
from padcheck.backends.model import Shape, Value, sounds_spatial

UNSEEN = "UnseenCode"
"""What a live model's worker calls the code that it ran and couldn't trace."""

_OTHER_WINDOWS = re.compile(
    "patches|^(un)?fold$|stft|spectrogram|^frame$|extractsequences|locallyconnected|correlate|blur"
    "|sobel|dilation2d|erosion2d|transform$|mapcoordinates|scaleandtranslate|^random(height|width)$"
    "|spacetobatch"
)
_CONTROL_FLOW = (
    "cond",
    "switch",
    "map",
    "scan",
    "associativescan",
    "whileloop",
    "foriloop",
    "vectorizedmap",
)
_OTHER_MEANINGS = re.compile(r"\.(image|signal|sparse|strings|ragged)\.")
"""TensorFlow's modules that reuse an op's name, as tf.image.transpose does."""
_LIVE = "give the live model, as FILE.py:NAME, to have it traced"


def rule_for(node: Node) -> Rule | None:
    if node.kind == "layer":
        own = sorted(node.config.keys() - LAYER_KEYWORDS.keys())
        return LAYER_RULES.get(node.op) or APPLICATION_RULES.get((node.op, *own))
    if node.kind == "custom" or _OTHER_MEANINGS.search(node.op):
        return None
    return OP_RULES.get(rule_name(node.op))


def is_known_op(op: str) -> bool:
    node = Node(op, op, "op", {})
    return bool(rule_for(node) or owner_of(node))


def why_unread(node: Node, is_live: bool) -> str:
    """For a node that wasn't read, and is no window layer. Empty if it can't hide one."""
    name = rule_name(node.op)
    if node.op == UNSEEN:
        return "it has code outside keras.layers and keras.ops, whose windows padcheck can't see"
    if node.kind != "custom" and (sounds_spatial(name) or _OTHER_WINDOWS.search(name)):
        return f"padcheck has no case for {node.op}"
    if node.op == "Bidirectional" and "Conv" in str(node.config.get("layer")):
        return "padcheck has no case for the recurrent convolution inside it"
    if node.kind != "custom" and (rule_for(node) or node.op in WITHOUT_WINDOWS):
        return ""
    if node.kind == "tf" or (node.kind == "op" and name not in _CONTROL_FLOW):
        return ""
    what = "a Lambda" if node.op == "Lambda" else f"of the class {node.op}"
    if is_live:
        return f"it is {what}, and may hold window layers that couldn't be traced"
    return f"it is {what}, whose code padcheck doesn't run, and may hold window layers; {_LIVE}"


def recorded_shapes(node: Node, inputs: Sequence[Value]) -> dict[int, Shape]:
    """Those that Keras recorded for its outputs, if its inputs are as they were then.

    A dynamic first axis is taken for the batch. Any other says nothing of this size.
    """
    shapes = [value.shape for value in inputs]
    if not shapes or len(shapes) != len(node.refs):
        return {}
    for ref, shape in zip(node.refs, shapes, strict=True):
        if not shape or not ref.axes or ref.axes not in (shape, (None, *shape[1:])):
            return {}
    batch, found = (shapes[0] or (1,))[0], {}
    stated = axes_of(node.config.get("output_shape")) if node.op == "Lambda" else None
    for place, recorded in node.outputs.items():
        axes = (None, *stated) if recorded is None and stated else recorded
        if axes is not None and None not in axes[1:]:
            found[place] = tuple(batch if length is None else length for length in axes)
    return found

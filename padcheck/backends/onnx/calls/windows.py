"""ONNX's convolutions and pools."""

from __future__ import annotations

from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import UNPOOL_WARNING, Function, Meaning
from padcheck.backends.calls.syntax import CallProblem, Name
from padcheck.backends.onnx.calls.integers import OF_A_COPY, OF_THE_OUTPUT, OF_WEIGHTS
from padcheck.backends.onnx.calls.pasted import ALWAYS, PastedNode, Span
from padcheck.backends.onnx.graph import integers, node
from padcheck.backends.onnx.model.nodes import READERS, Node, unpool_window
from padcheck.core.case import Keys
from padcheck.core.windows import ceil_div, window_axis

_AUTO_PAD = {"NOTSET": 0, "SAME_UPPER": "same", "SAME_LOWER": "same_lower", "VALID": "valid"}
_DILATED_FROM = {"MaxPool": 10, "AveragePool": 19, "LpPool": 18}
_CEIL_FROM = {"MaxPool": 10, "AveragePool": 10, "LpPool": 18}
_VALID_CEIL = (
    "With auto_pad VALID, ONNX's formula gives only whole windows whatever ceil_mode says, so the "
    "case doesn't have ceil."
)
_IDLE_PADS = "ONNX forbids pads beside auto_pad, even if all are 0, so a runtime may refuse it."
_KEPT_WINDOW = (
    "Before opset 22, ceil_mode keeps a last window that starts in the end padding, so the case "
    "has more padding there in place of ceil."
)


def _channels_first(given: Given, inputs: str, span: Span = ALWAYS) -> PastedNode:
    pasted = PastedNode(given, span, inputs)
    if pasted.has("channels_last") and given.word("channels_last", {0: False, 1: True}):
        pasted.of_integers_only["channels_last"] = "1"
        given.takes("NWC", "NHWC", "NDHWC")
    else:
        given.takes("NCW", "NCHW", "NCDHW")
    return pasted


def _window(pasted: PastedNode, dilations: Span = ALWAYS) -> None:
    rank = pasted.given.rank
    pasted.cells("kernel_shape", rank)
    pasted.cells("strides", rank)
    pasted.cells("dilations", rank, span=dilations)
    pasted.cells("pads", 2 * rank, least=0)
    pasted.word("auto_pad", dict.fromkeys(_AUTO_PAD, ALWAYS))
    if "pads" in pasted.attributes and pasted.attributes.get("auto_pad", "NOTSET") != "NOTSET":
        if any(pasted.attributes["pads"]):
            raise CallProblem("ONNX forbids it beside auto_pad; keep one of them", "pads")
        pasted.given.warnings.append(_IDLE_PADS)


def _with_own_words(keys: Keys) -> Keys:
    return keys | {"pad": _AUTO_PAD[keys["pad"]]} if isinstance(keys["pad"], str) else keys


def _weights_shape(pasted: PastedNode, transposed: bool) -> tuple[int, ...]:
    given, kernel = pasted.given, pasted.attributes.get("kernel_shape")
    if pasted.has("group"):
        pasted.attributes["group"] = given.count("group")
    groups = pasted.attributes.get("group", 1)
    if kernel:
        given.site = given.site._replace(beside={"filter": kernel, **given.site.beside})
    if not pasted.has("W"):
        given.written["W"] = Name("W")
    weights = given.weights("W", "IO*" if transposed else "OI*", groups, transposed)
    if kernel not in (None, filter := weights["filter"]):
        raise CallProblem(f"is {kernel}, but the weights' is {filter}; change one", "kernel_shape")
    outputs = weights["out_channels"]
    for channels, side in ((given.channels, "input"), (outputs, "output")):
        if channels % groups:
            split = f"it doesn't divide the {side}'s channels, which number {channels:,}"
            raise CallProblem(f"{split}; change one", "group")
    first, second = (given.channels, outputs) if transposed else (outputs, given.channels)
    return (first, second // groups, *filter)


def _conv(given: Given) -> Meaning:
    pasted = _channels_first(given, "X W B")
    _window(pasted)
    pasted.cells("output_padding", given.rank, least=0)
    pasted.cells("output_shape", given.rank)
    weights = _weights_shape(pasted, pasted.op_type == "ConvTranspose")
    pasted.tensor("B")
    given.has_bias = "B" in given.signature.names  # B may go unnamed, as X and W may.
    is_early = pasted.before(11) and "output_shape" in pasted.attributes
    keys = pasted.meaning(_early_conv_transpose if is_early else READERS[pasted.op_type], weights)
    return Meaning(_with_own_words(keys), pasted.speller(["x", "w"]))


def _early_conv_transpose(early: Node) -> Keys:
    """Before opset 11, the equations for output_shape crop the odd cell at the other end."""
    word = "SAME_LOWER" if early.attributes.get("auto_pad") == "SAME_UPPER" else "SAME_UPPER"
    return READERS[early.op_type](early._replace(attributes={**early.attributes, "auto_pad": word}))


def _pool(given: Given) -> Meaning:
    pasted = _channels_first(given, "X")
    given.cells("kernel_shape", given.rank, lone=False)
    _window(pasted, Span(_DILATED_FROM[pasted.op_type]))
    pasted.flag("ceil_mode", Span(_CEIL_FROM[pasted.op_type]))
    pasted.flag("count_include_pad")
    pasted.flag("storage_order", Span(8))  # It changes only the indices.
    _norm(pasted)
    keys = _with_own_words(pasted.meaning(READERS[pasted.op_type]))
    if pasted.attributes.get("ceil_mode") and keys["pad"] == "valid":
        given.warnings.append(_VALID_CEIL)
    if pasted.before(22) and keys["ceil"] and not isinstance(keys["pad"], str):
        keys |= _keeping_the_last_window(pasted, keys)
    return Meaning(keys, pasted.speller())


def _norm(pasted: PastedNode) -> None:
    if pasted.has("p"):
        pasted.attributes["p"] = pasted.given.count("p")


def _keeping_the_last_window(pasted: PastedNode, keys: Keys) -> Keys:
    """Nothing, where `ceil` drops no window."""
    given, ones = pasted.given, [1] * pasted.given.rank
    steps = [pasted.attributes.get(name, ones) for name in ("strides", "dilations")]
    ends = [(before, after) for before, after in keys["pad"] or [(0, 0)] * given.rank]
    axes = [
        window_axis(size, filter, stride, dilation, pair, True)
        for size, filter, stride, dilation, pair in zip(
            given.size, keys["filter"], *steps, ends, strict=True
        )
    ]
    kept = [axis for axis in axes if axis.windows == ceil_div(axis.room, axis.stride) + 1]
    if len(kept) == len(axes):
        return {}
    if keys.get("count_pad") and any(axis.room % axis.stride for axis in kept):
        does = "at this opset it makes a window outside on one axis, and a partial one on another"
        raise inexpressible("ceil_mode", does)
    given.warnings.append(_KEPT_WINDOW)
    given.settles_ties = "padding-window-dropped"  # The call has no such padding to get wrong.
    return {"ceil": False, "pad": [[a.before, a.after + -a.room % a.stride] for a in axes]}


def _global_pool(given: Given) -> Meaning:
    pasted = _channels_first(given, "X")
    _norm(pasted)
    return Meaning(pasted.meaning(READERS[pasted.op_type]), pasted.speller())


def _unpool(given: Given) -> Meaning:
    pasted = _channels_first(given, "X I output_shape", Span(9))
    given.cells("kernel_shape", given.rank, lone=False)
    _window(pasted)
    pasted.tensor("I")
    if is_told := pasted.has("output_shape"):
        if given.cells("output_shape", len(given.shape), lone=False) != list(given.shape):
            raise inexpressible("output_shape", "it differs from shape, the input of the pool")
        pasted.constants["output_shape"] = integers(given.shape)
    given.warnings.append(UNPOOL_WARNING)
    keys = pasted.meaning(unpool_window) | {"op": "pool_unpool", "pass_size": is_told}
    pool = node("MaxPool", "x", "pooled,indices", **pasted.attributes)
    return Meaning(keys, pasted.speller(["pooled", "indices"], pool))


_WINDOW = "strides=None, pads=None, auto_pad=None, dilations=None"
_OF_A_CONV = f"kernel_shape=None, {_WINDOW}, group=None, opset=None, {OF_WEIGHTS}"
_CONV = f"X=None, W=None, B=None, *, {_OF_A_CONV}"
_POOL = f"X=None, *, kernel_shape, {_WINDOW}, ceil_mode=None, opset=None"
_AVERAGE = f"{_POOL}, count_include_pad=None, {OF_THE_OUTPUT}"
_GLOBAL = f"X=None, *, opset=None, {OF_THE_OUTPUT}"
_UNPOOL = "X=None, I=None, output_shape=None, *, kernel_shape, strides=None, pads=None, opset=None"
FUNCTIONS = {
    "Conv": Function("conv", _CONV, _conv),
    "ConvTranspose": Function(
        "conv_transpose", f"{_CONV}, output_padding=None, output_shape=None", _conv
    ),
    "MaxPool": Function("max_pool", f"{_POOL}, storage_order=None, {OF_A_COPY}", _pool),
    "AveragePool": Function("avg_pool", _AVERAGE, _pool),
    "LpPool": Function("lp_pool", f"{_POOL}, p=None, {OF_THE_OUTPUT}", _pool),
    "GlobalMaxPool": Function("adaptive_max_pool", _GLOBAL, _global_pool),
    "GlobalAveragePool": Function("adaptive_avg_pool", _GLOBAL, _global_pool),
    "GlobalLpPool": Function("lp_pool", f"{_GLOBAL}, p=None", _global_pool),
    "MaxUnpool": Function("pool_unpool", _UNPOOL, _unpool),
    "QLinearConv": Function("conv", f"X=None, *, W=None, B=None, {_OF_A_CONV}", _conv),
    "ConvInteger": Function("conv", f"X=None, W=None, *, {_OF_A_CONV}", _conv),
    "QLinearAveragePool": Function("avg_pool", f"{_AVERAGE}, channels_last=None", _pool),
    "QLinearGlobalAveragePool": Function(
        "adaptive_avg_pool", f"{_GLOBAL}, channels_last=None", _global_pool
    ),
}

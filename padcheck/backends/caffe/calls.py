"""Reads and writes one of Caffe's layers as caffe.Type(...), which is how an audit saves it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from padcheck.backends.caffe.model import windows
from padcheck.backends.caffe.model.prototxt import Message
from padcheck.backends.call import Call, arguments, require
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, Reader
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.model import Unreadable
from padcheck.core.case import Keys
from padcheck.core.layer import Tensors
from padcheck.core.pasted import Pasted

FRAMEWORK = "Caffe"

_CONV = ("num_output", *windows.WINDOW_FIELDS, "dilation", "group", "bias_term", "force_nd_im2col")
_FIELDS = {
    "Convolution": _CONV,
    "Deconvolution": _CONV,
    "Pooling": ("pool", *windows.WINDOW_FIELDS, "global_pooling"),
}
_NO_EFFECT = {"weight_filler", "bias_filler", "engine", "axis"}
"""On a CPU, with given weights, and where the axis is the usual one."""
_FLAGS = ("bias_term", "force_nd_im2col", "global_pooling")
_OPS = {"Convolution": "conv", "Deconvolution": "conv_transpose", "Pooling": "max_pool"}

OwnCall = Callable[[Keys], Pasted]


def own_call(kind: str, given: Message, keys: Keys) -> OwnCall | None:
    """None for what only a fork of Caffe has."""
    name = kind.capitalize()
    if name not in _FIELDS or given.keys() - {*_FIELDS[name], *_NO_EFFECT}:
        return None
    has_lists = any(len(values) > 1 for values in given.values())
    if name == "Pooling" and (keys["layout"] != "NCHW" or has_lists):
        return None
    return partial(_pasted, name, given)


def _pasted(name: str, given: Message, keys: Keys) -> Pasted:
    fields: dict[str, object] = {}
    for field in filter(given.__contains__, _FIELDS[name]):
        if field in _FLAGS:
            fields[field] = given.flag(field)
        elif field == "pool":
            fields[field] = '"MAX"' if "max" in keys["op"] else '"AVE"'
        else:
            values = given.integers(field)
            fields[field] = values[0] if len(values) == 1 else values
    if "out_channels" in keys:
        fields |= {"num_output": keys["out_channels"], "group": None}
        fields |= {"group": keys["groups"]} if keys["groups"] > 1 else {}
    return Pasted(f"caffe.{name}({arguments(**fields)})", FRAMEWORK)


def crop_call(spans: Sequence[range]) -> OwnCall:
    offset, size = [span.start for span in spans], list(map(len, spans))
    return lambda keys: Pasted(f"caffe.Crop(offset={offset}, size={size})", FRAMEWORK)


def _field(name: str, given: Given, field: str) -> list[str]:
    if field in _FLAGS:
        return [str(given.flag(field)).lower()]
    if field == "pool":
        return [given.word(field, {"MAX": "MAX", "AVE": "AVE"})]
    least = int(not field.startswith("pad"))
    if name != "Pooling" and field in ("kernel_size", "stride", "pad", "dilation"):
        return list(map(str, given.cells(field, 1, given.rank, least=least)))
    return [str(given.count(field, least))]


def _read(name: str, given: Given) -> Meaning:
    is_pool = name == "Pooling"
    given.takes(*(["NCHW"] if is_pool else ["NCW", "NCHW", "NCDHW"]))
    given.ignore(*_FIELDS[name])
    fields = Message({f: _field(name, given, f) for f in _FIELDS[name] if given.has(f)})
    if given.rank != 2 and any(field[-2:] in ("_h", "_w") for field in fields):
        raise CallProblem("its _h and _w fields are only for images; give a list in their place")
    try:
        read = windows.pooling if is_pool else partial(windows.convolution, name.lower())
        keys = read(fields, given.shape)
    except Unreadable as reason:
        raise CallProblem(f"{reason}; add it") from None
    given.has_bias = not is_pool and fields.flag("bias_term", True)
    del keys["shape"]
    return Meaning(keys, partial(_spell, name, fields))


def _spell(
    name: str, fields: Mapping[str, list[str]], backend: Any, case: object, data: Tensors
) -> Call:
    require(data.bias is None or fields.get("bias_term") != ["false"], "its bias_term is false")
    listed = " ".join(f"{field}: {value}" for field in fields for value in fields[field])
    group = "pooling" if name == "Pooling" else "convolution"
    call: Call = backend.layer_call(f'type: "{name}" {group}_param {{ {listed} }}', data)
    return call


def _read_crop(given: Given) -> Meaning:
    """`size` stands for the spatial axes of the second blob, whose cells Caffe never reads."""
    rank = given.takes("NCW", "NCHW", "NCDHW")
    offset, like = (
        given.cells("offset", rank, least=0),
        (*given.shape[:2], *given.cells("size", rank)),
    )
    try:
        spans = windows.crop_spans(Message(offset=list(map(str, offset))), given.shape, like)
    except Unreadable as reason:
        raise CallProblem(f"{reason}; change it, or the shape") from None
    definition = f'type: "Crop" bottom: "like" crop_param {{ offset: {offset} }}'
    keys = {"op": "pad", "pad": windows.cropping(given.shape, spans)["pad"]}
    return Meaning(keys, lambda backend, case, data: backend.layer_call(definition, data, like))


_FUNCTIONS = {
    f"caffe.{name}": Function(
        _OPS[name], ", ".join(["*", *[f"{f}=None" for f in fields]]), partial(_read, name), True
    )
    for name, fields in _FIELDS.items()
}
READER = Reader(
    framework=FRAMEWORK,
    prefixes={"caffe.": "caffe."},
    functions=_FUNCTIONS | {"caffe.Crop": Function("pad", "*, offset=0, size", _read_crop, True)},
    owns_names=False,
)

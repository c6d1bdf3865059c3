"""What every model reader gives: the model's inputs, and its layers at given input shapes."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from pydantic import ValidationError

from padcheck.backends.call import Call
from padcheck.backends.flow import Constant, Flow, Role
from padcheck.backends.names import NO_NAMES, Names
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Array
from padcheck.core.layout import channels_first_shape, shape_in_layout
from padcheck.core.messages import explain_error, key_path
from padcheck.core.pasted import Pasted
from padcheck.core.text import shape_text
from padcheck.ops.chain.case import ChainCase
from padcheck.ops.registry import build_case

if TYPE_CHECKING:
    from padcheck.backends.backend import Backend

Shape = tuple[int, ...]

MOST_NODES = 100_000
"""Counted with functions and subgraphs expanded."""
DEEPEST_NESTING = 32
SMALL_CELLS = 256
"""Constants up to this size are read, since they may be sizes or pads. Weights never are."""

BINARY_BYTES = 2**31
"""Neither protobuf nor FlatBuffers can address more."""
PROTOBUF_TEXT_BYTES = 2**23
"""Protobuf text is parsed in Python, at about a megabyte a second."""


_SOUNDS_SPATIAL = re.compile(
    r"conv(?!er)|pool|pad|resiz|resampl|upsampl|interp|crop|grid_?sample|roi_?align|reduce_?window"
    r"|col2im|im2col|^spp$",
    re.IGNORECASE,
)


def sounds_spatial(op: str) -> bool:
    return bool(_SOUNDS_SPATIAL.search(op))


class Malformed(Exception):
    """The file isn't a model that can be read. The message says why."""


class Unreadable(Exception):
    """No case says what the layer does. The message says why."""


class CannotRun(Unreadable):
    """The model's own runtime would stop at this layer, at this input size."""


class EmptyInput(CannotRun):
    """A convolution or a pool is given an image without cells."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(f"its input, {shape_text(shape)}, is empty")
        self.shape = shape


class NotKnown(Unreadable):
    """No rule gives a shape or a size that the layer needs. A run of the model might."""


OP_FAILURES = (ValueError, TypeError, AttributeError, LookupError, ArithmeticError)
"""What a rule for one op raises when a node's inputs or attributes don't suit that op."""


class ModelInput(NamedTuple):
    name: str
    axes: tuple[int | str, ...] | None
    """A dynamic axis is its name, or empty. None where not even the rank is given."""


class Value(NamedTuple):
    """What is known about a tensor."""

    shape: Shape | None = None
    cells: Array | None = None
    lost_at: str = ""
    """Where the shape became unknown."""
    pool: Keys | None = None
    """For a max pool's indices: that pool."""
    element: int = 1
    """ONNX's number for the type of its cells. 1 is float32, and 0 is unknown."""
    flow: Flow | None = None
    """None for what isn't computed from the cells of the model's input."""
    stored_as: int = 0
    """For dequantised weights: the number of the type that the file has them in."""
    scaled_along: int | None = None
    """For quantised weights with a scale for each channel: that axis."""
    is_external: bool = False
    """For a constant whose cells are in another file."""
    large_cells: Callable[[], Array | None] | None = None
    """Reads a constant that is too large for `cells`. Only a diff asks, for a mean's correction."""

    @property
    def as_constant(self) -> Constant:
        return Constant(self.shape, self.large_cells or (lambda: self.cells))

    @property
    def known_shape(self) -> Shape:
        if self.shape is None:
            where = f" after {self.lost_at}" if self.lost_at else ""
            raise NotKnown(f"its input's shape isn't known{where}")
        return self.shape


class ModelLayer(NamedTuple):
    node: str
    keys: Keys
    """`shape`, `layout`, and `op` with its keys or `steps`. They may have `dtype` and `quant`."""
    call: Callable[[Keys], Pasted] | None = None
    """The model's own call, as its framework reads it, for `keys` or those with fewer channels."""
    before: ModelLayer | None = None
    """A layer that only this one reads, and that the format's runtimes may fuse with it."""
    names: Names = NO_NAMES
    """Of its tensors, for a port."""


@dataclass
class Layers:
    """A model's layers, in its own order."""

    read: list[ModelLayer] = field(default_factory=list)
    unread: list[tuple[str, str]] = field(default_factory=list)
    stops: list[tuple[str, str]] = field(default_factory=list)
    """The nodes at which the model can't run at this size, each with the reason."""
    flows: list[Flow] = field(default_factory=list)
    """Each comes after those that it reads."""
    notes: list[str] = field(default_factory=list)
    """Sentences on how the model was read, where that bears on what an audit shows."""
    is_measured: bool = False
    """Whether some shapes come from a run on stand-in data, and so may follow from the weights."""
    former_names: dict[str, str] = field(default_factory=dict)
    """By node, where the first release called it something else. Old baselines have those."""

    def add(
        self,
        node: str,
        keys: Keys,
        call: Callable[[Keys], Pasted] | None = None,
        before: ModelLayer | None = None,
        names: Names = NO_NAMES,
    ) -> Shape:
        """Returns the reference's output shape, which a runtime's fault mustn't carry onwards."""
        shape = output_shape(keys)
        self.read.append(ModelLayer(node, keys, call, before, names))
        return shape

    def enter(self, name: str, value: Value) -> Value:
        """One of the model's inputs, from which a flow starts."""
        self.flows.append(Flow(name, "input", "input", (), value.shape))
        return value._replace(flow=self.flows[-1])

    def follow(
        self,
        node: str,
        op: str,
        role: Role,
        inputs: Iterable[Value | None],
        output: Value,
        *,
        keys: Keys | None = None,
        axes: tuple[int, ...] = (),
        spans: tuple[range, ...] = (),
    ) -> Value:
        """`output` with its flow, if any of `inputs` has one."""
        given = [value for value in inputs if value]
        if not (earlier := tuple(value.flow for value in given if value.flow)):
            return output._replace(flow=None)
        constants = tuple(value.as_constant for value in given if not value.flow)
        self.flows.append(Flow(node, op, role, earlier, output.shape, keys, axes, spans, constants))
        return output._replace(flow=self.flows[-1])

    def reason(self, failure: Exception) -> str:
        """For an empty input, it names the node that made it so, if only one can have."""
        if not isinstance(failure, EmptyInput):
            return str(failure)
        makers = {_emptied_by(flow) for flow in self.flows if flow.shape == failure.shape}
        return (
            f"{failure} because {makers.pop()} leaves no cells"
            if len(makers) == 1
            else str(failure)
        )

    def pass_over(self, node: str, failure: Exception) -> None:
        understood = isinstance(failure, Unreadable)
        reason = (
            self.reason(failure) if understood else "its inputs or attributes don't suit its op"
        )
        self.unread.append((node, reason))
        if isinstance(failure, CannotRun):
            self.stops.append((node, reason))

    def stop(self, node: str, reason: str) -> None:
        """For a node that is no window layer, and so isn't counted as one that wasn't read."""
        self.stops.append((node, reason))

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def note_if_spatial(self, node: str, op: str, full_name: str = "") -> None:
        """An op without a reader is listed if its name suggests that it belongs in an audit."""
        if sounds_spatial(op):
            self.unread.append((node, f"padcheck has no case for {full_name or op}"))


def _emptied_by(flow: Flow) -> str:
    while earlier := next((each for each in flow.inputs if 0 in (each.shape or ())), None):
        flow = earlier
    return flow.node


RunCall = Callable[["Backend", Call], Array]
"""Has a backend's worker make a call. Raises Unreadable, with the reason, if that gives nothing."""


class Model(ABC):
    channels_last: bool = False
    """The format's custom for images."""
    backend: str
    """The name of a backend that spells a layer as this model would hold it."""
    opset: int | None = None
    """The one that its file names. padcheck may not be able to write in it."""
    inputs: list[ModelInput]

    @abstractmethod
    def layers(self, shapes: Mapping[str, Shape]) -> Layers:
        """`shapes` has every input."""

    def measured_layers(self, shapes: Mapping[str, Shape], run: RunCall) -> Layers:
        """As `layers`, with a real run of the model where no rule gives a shape."""
        return self.layers(shapes)


class ModelFormat(NamedTuple):
    read: Callable[[Path], Model]
    most_bytes: int


def _validated(keys: Keys) -> Case:
    try:
        return ChainCase.model_validate(keys) if "steps" in keys else build_case(keys)
    except ValidationError as failure:
        error = failure.errors(include_url=False)[0]
        problem = f"{key_path(error)[0]}: {explain_error(error).split('; ')[0]}"
        raise Unreadable(f"it makes no valid case ({problem})") from None


def case_of(keys: Keys) -> Case:
    if not (case := _validated(keys)).has_output:
        why = case.why_no_output()
        raise Unreadable(f"it makes no valid case ({why.key}: no output: {why})")
    return case


_NOT_OF_A_PLANE = ("groups", "out_channels", "export_shape", "dtype", "quant")


def output_shape(keys: Keys) -> Shape:
    """Worked out on one plane, so that a layer too large to run still passes its size on."""
    if min(keys["shape"], default=0) < 1:
        if _fails_without_cells(keys):
            raise EmptyInput(tuple(keys["shape"]))
        raise Unreadable("its input is empty")
    if "steps" in keys:
        return output_shape(steps_of(keys)[-1])
    batch, channels, *size = channels_first_shape(tuple(keys["shape"]), keys["layout"])
    plane = {key: value for key, value in keys.items() if key not in _NOT_OF_A_PLANE}
    plane["shape"] = shape_in_layout((1, 1, *size), keys["layout"])
    outputs = _output_size(json.dumps(plane))
    if min(outputs) < 1:
        raise CannotRun(f"it has no output for an input of {shape_text(size)}")
    return shape_in_layout((batch, keys.get("out_channels", channels), *outputs), keys["layout"])


def _fails_without_cells(keys: Keys) -> bool:
    """Runtimes take an empty batch. ONNX Runtime also convolves padding alone, and pads nothing."""
    first = keys["steps"][0] if "steps" in keys else keys
    size = channels_first_shape(tuple(keys["shape"]), keys["layout"])[2:]
    if 0 not in size or first["op"] != "conv":
        return 0 in size and first["op"].endswith("pool")
    plane = {key: value for key, value in first.items() if key not in _NOT_OF_A_PLANE}
    one_cell = shape_in_layout((1, 1, *[max(cells, 1) for cells in size]), keys["layout"])
    # With a stride of 1, that cell adds one window to those that the padding has room for.
    outputs = _output_size(
        json.dumps(plane | {"shape": one_cell, "layout": keys["layout"], "stride": 1})
    )
    return any(cells == 0 and windows < 2 for cells, windows in zip(size, outputs, strict=True))


def steps_of(keys: Keys) -> list[Keys]:
    """Each with the shape and layout of its own input. A plain layer is one step."""
    if "steps" not in keys:
        return [keys]
    steps: list[Keys] = []
    for step in keys["steps"]:
        shape = output_shape(steps[-1]) if steps else keys["shape"]
        steps.append(step | {"shape": list(shape), "layout": keys["layout"]})
    return steps


@lru_cache(maxsize=4096)
def _output_size(keys: str) -> Shape:
    return _validated(json.loads(keys)).y_shape[2:]


def unpooling(pooled: Value, mask: Value, window: Keys, size: Shape | None) -> Keys:
    """The pair that an unpool forms with the max pool that made `mask`."""
    shape = pooled.known_shape
    if (pool := mask.pool) is None:
        raise Unreadable("its indices don't come straight from a max pool that could be read")
    if shape != output_shape(pool):
        raise Unreadable("its input doesn't have the shape of its pool's output")
    plane = pool | {"shape": [1, 1, *pool["shape"][2:]]}
    if case_of(plane).layer() != case_of(plane | window).layer():
        raise Unreadable("its window isn't that of its pool")
    if size is not None and list(size) != pool["shape"][2:]:
        raise Unreadable("it is given a size other than that of its pool's input")
    return pool | window | {"op": "pool_unpool", "pass_size": size is not None}


def as_decimal(value: float) -> float:
    """The shortest decimal that a stored float32 stands for: 0.6, not 0.6000000238."""
    return float(str(np.float32(value)))


def layout_touching(shape: Shape, touched: set[int]) -> tuple[str, list[int]]:
    """A layout whose spatial axes include all the `touched` ones, and those axes."""
    spatial = "DHW"[-(len(shape) - 2) :]
    candidates = [f"NC{spatial}", f"N{spatial}C"] if 3 <= len(shape) <= 5 else []
    for layout in candidates + (["DHW"[-len(shape) :]] if 1 <= len(shape) <= 3 else []):
        axes = [axis for axis, name in enumerate(layout) if name not in "NC"]
        if touched <= set(axes):
            return layout, axes
    raise Unreadable("it changes the batch or channel axis, or more than three axes")


def model_text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise Malformed("it isn't UTF-8 text, as its suffix says") from None

"""The keys that every case has. Each op's class adds its own, and builds its reference layer."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from functools import cache, partial
from math import prod
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from padcheck.core import dtypes
from padcheck.core import layout as layouts
from padcheck.core.data import Values, fill_channels_first
from padcheck.core.exporting import Shape, check_export, export_following
from padcheck.core.fields import Count, NotEmpty, OneOrMore, check_fit, one_of, values_for
from padcheck.core.file_values import file_value, shortest_form
from padcheck.core.layer import Answer, Array, Layer, Tensors
from padcheck.core.layout_words import read_layout
from padcheck.core.lazy import lazy
from padcheck.core.limits import TENSOR_CELLS, KeyProblem, refuse_above
from padcheck.core.pasted import Pasted
from padcheck.core.stated import Label, Statement
from padcheck.core.text import shape_text
from padcheck.core.written import Written

_DATA_KEYS = ("input", "weights", "bias", "grad", "cotangent", "expect", "observed")
"""These come last in a file."""
_OF_THE_RESULT = ("cotangent", "expect", "observed")
_NOT_SETTINGS = {"name", "description", "source", "tags", "op", "shape", "layout", "export_shape"}
_NOT_SETTINGS |= {"dtype", "quant", *_DATA_KEYS} - {"grad"}

GradWord = Literal["input", "weights"]

Keys = dict[str, Any]
"""A case's keys, under their own names."""


class Case(Written):
    """One op on one input. Attributes are the case file's keys, with defaults filled in."""

    # Validators read earlier keys, so the order of the fields matters.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, ignored_types=(lazy,))
    spellings: ClassVar[dict[str, str]] = {"data_format": "layout", "input_shape": "shape"}
    """Frameworks' names for keys."""
    restated_keys: ClassVar[tuple[str, ...]] = ()
    """Frameworks' keys that aren't another name for one of the op's, and that it restates."""
    not_from_defaults: ClassVar[tuple[str, ...]] = ()
    """Spellings that the first release knew only for other ops, so a file's default is theirs."""
    rival_keys: ClassVar[tuple[str, ...]] = ()
    """Keys of which a case may give only one."""
    axis_keys: ClassVar[dict[str, object]] = {}
    """The keys that have an entry for each axis, with the entry that leaves an axis alone."""
    weight_axes: ClassVar[tuple[str, ...]] = ()
    """What the weights' axes before the spatial ones are called."""
    starts_with: ClassVar[str] = ""
    """The op that it does first, if it is a pair such as a pool and its unpool."""
    opt_ins: ClassVar[tuple[str, ...]] = ()
    """Attributes that are true where the case uses a key or value that the first release lacked.

    A user's kernel or a plug-in gets such a case only if it asks for that one by name.
    """
    takes_any_layout: ClassVar[bool] = False
    """Whether, within a program, it can work on a tensor in whatever layout that is held in."""
    is_chain: ClassVar[bool] = False
    """Whether it was written as steps, even if there is only one."""
    is_port_step: ClassVar[bool] = False
    """Whether only ports use it, so that no case file can name it."""

    name: str = Field("case", min_length=1, description="Unique in a run.")
    description: str = ""
    source: str = Field("", description="A link to the report that the case reproduces.")
    tags: Annotated[tuple[str, ...], OneOrMore] = ()
    op: str
    shape: Annotated[tuple[Count, ...], OneOrMore, NotEmpty]
    layout: layouts.Layout = Field(
        None,  # Filled in by its validator.
        validate_default=True,
        description="Names each axis of shape. May be left out for one or two axes.",
    )
    export_shape: Annotated[tuple[Count, ...], OneOrMore] | None = Field(
        None, description="A route exports at this shape. Axes that differ from shape are dynamic."
    )
    dtype: dtypes.DTypeKey = Field("float32", description="The input is rounded to this type.")
    quant: dtypes.QuantKey = Field(None, description="For int8 and uint8. 1 and 0 if left out.")
    input: Annotated[Values, values_for(lambda keys: keys.get("shape"))] = None
    grad: Annotated[GradWord, one_of(GradWord, weight="weights")] | None = None
    cotangent: Annotated[Values, values_for(lambda keys: None)] = None
    expect: Statement | None = Field(None, description="The right output, or error if none.")
    observed: dict[Label, Statement] = Field(
        default_factory=dict, description="Output pasted from a report, by label."
    )

    @field_validator("shape")
    @classmethod
    def _shape_within_limits(cls, shape: tuple[int, ...]) -> tuple[int, ...]:
        if len(shape) > 5:
            raise ValueError(f"{len(shape):,} axes; give at most N, C and three spatial axes")
        refuse_above(TENSOR_CELLS, prod(shape), "shape", "the input has {} cells")
        return shape

    @field_validator("layout", mode="before")
    @classmethod
    def _layout_fits_shape(cls, value: object, info: ValidationInfo) -> str:
        return read_layout(value, len(info.data.get("shape", ())))

    @field_validator("export_shape")
    @classmethod
    def _export_fits_shape(cls, export: Shape | None, info: ValidationInfo) -> Shape | None:
        if export and {"shape", "layout"} <= info.data.keys():
            check_export(export, info.data["shape"], info.data["layout"])
        return export

    @model_validator(mode="after")
    def _whole_case(self) -> Self:
        self.check()
        if self.dtype != "float32":
            dtypes.check_holdable(self.dtype, self.field_values())
        return self

    @classmethod
    def unvalidated(cls, values: Keys, given: set[str]) -> Self:
        """`values` has every field, as validation would leave it. `model_construct` is slower."""
        case, assign = object.__new__(cls), object.__setattr__
        assign(case, "__dict__", values)
        assign(case, "__pydantic_fields_set__", given)
        assign(case, "__pydantic_extra__", None)
        assign(case, "__pydantic_private__", None)
        return case

    def field_values(self) -> Keys:
        values = self.__dict__
        return {key: values[key] for key in _file_defaults(type(self))}

    def check(self) -> None:
        """Raises KeyProblem for what only the keys together can show."""
        if self.has_output:
            refuse_above(TENSOR_CELLS, prod(self.y_shape), "shape", "the output has {} cells")
        if self.grad is None:
            if self.cotangent is not None:
                raise KeyProblem("cotangent", "only a gradient has one; add grad: input")
            return
        if self.grad == "weights" and self.w_shape is None:
            raise KeyProblem("grad", f"{self.op} has no weights; use grad: input")
        if not self.has_output:
            raise KeyProblem("grad", "the case has no output, so it has no gradient; remove grad")
        if isinstance(self.cotangent, tuple):
            try:
                check_fit([len(self.cotangent)], layouts.shape_in_layout(self.y_shape, self.layout))
            except ValueError as problem:
                raise KeyProblem("cotangent", str(problem)) from None

    @lazy
    def axis_names(self) -> str:
        return layouts.spatial_axes(self.layout)

    @lazy
    def rank(self) -> int:
        """The number of spatial axes."""
        return len(self.axis_names)

    @lazy
    def channels_last(self) -> bool:
        return layouts.is_channels_last(self.layout)

    @lazy
    def x_shape(self) -> tuple[int, ...]:
        """The input's shape, channels-first."""
        return layouts.channels_first_shape(self.shape, self.layout)

    @property
    def export_x_shape(self) -> Shape | None:
        """Channels-first. None unless some axis is dynamic."""
        if self.export_shape in (None, self.shape):
            return None
        return layouts.channels_first_shape(self.export_shape, self.layout)

    def as_exported(self) -> Self | None:
        """The same settings at `export_shape`, if some axis is dynamic. May raise ValueError."""
        if self.export_x_shape is None:
            return None
        keys = {k: v for k, v in self.file_keys().items() if k not in ("input", *_OF_THE_RESULT)}
        return self.model_validate(keys | {"shape": self.export_shape}).read_from(self.call)

    @lazy
    def w_shape(self) -> tuple[int, ...] | None:
        return None

    @lazy
    def y_shape(self) -> tuple[int, ...]:
        """The forward output's shape, channels-first. It is worked out without building data."""
        return self.output_shape()

    @lazy
    def has_output(self) -> bool:
        return min(self.y_shape) > 0

    @property
    def total_cells(self) -> int:
        """In all of its tensors together."""
        return prod(self.shape) + abs(prod(self.y_shape)) + prod(self.w_shape or ())

    @property
    def has_layer(self) -> bool:
        """Whether `layer` means anything. For some ops it does even where there is no output."""
        return self.has_output

    @property
    def empty_axis(self) -> int:
        """The first spatial axis that leaves the case without an output."""
        return next(axis for axis, cells in enumerate(self.y_shape[2:]) if cells < 1)

    def why_no_output(self) -> KeyProblem:
        return KeyProblem("shape", f"no cells are left on {self.axis_names[self.empty_axis]}")

    def output_shape(self) -> tuple[int, ...]:
        return (*self.x_shape[:2], *self.layer().size)

    @abstractmethod
    def layer(self) -> Layer:
        """The reference op."""

    def input_channels_first(self, x: Array) -> Array:
        return layouts.channels_first(x, self.layout)

    @property
    def chain(self) -> tuple[Case, ...]:
        """The cases that are applied in order. A plain case is a chain of one."""
        return (self,)

    @property
    def number_type(self) -> dtypes.NumberType | None:
        """The input's. None for float32."""
        return dtypes.number_type(self.dtype, self.quant)

    def tensors(self) -> Tensors:
        if self.dtype == "float32" or (kind := self.number_type) is None:
            return self._filled(fill_channels_first)
        return dtypes.rounded_to(kind, self._filled(partial(dtypes.fill_in_type, kind)))

    def _filled(self, fill: Callable[[Values, Shape, str], Array]) -> Tensors:
        data = self.tensors_with(fill(self.input, self.shape, self.layout))
        if self.grad is None:
            return data
        shape = layouts.shape_in_layout(self.y_shape, self.layout)
        return data._replace(dy=fill(self.cotangent, shape, self.layout))

    def tensors_with(self, x: Array) -> Tensors:
        """A channels-first input, with the case's own weights and bias."""
        return Tensors(x)

    def answer(self, data: Tensors) -> Answer | None:
        """The reference's result on `data`, or None where the case has no output."""
        return Answer(self.layer(), data, self.grad) if self.has_output else None

    def in_layout(self, result: Array) -> Array:
        """A channels-first result as the case's author sees it."""
        return result if self.grad == "weights" else layouts.in_layout(result, self.layout)

    def shape_in_layout(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape if self.grad == "weights" else layouts.shape_in_layout(shape, self.layout)

    def from_layout(self, result: Array) -> Array:
        return result if self.grad == "weights" else layouts.channels_first(result, self.layout)

    def cell_from_layout(self, cell: Shape, left_out: int = 0) -> Shape:
        """A result's cell, channels-first. With 1 for the axes that are left out, its shape."""
        if self.grad == "weights" or len(cell) not in (len(self.layout), self.rank + 2):
            return cell
        whole = (left_out,) * (self.rank + 2 - len(cell)) + cell
        return layouts.channels_first_shape(whole, layouts.batched(self.layout))

    def file_keys(self) -> Keys:
        """The case as a file would hold it, leaving out what the defaults say."""
        keys, given, values = {}, self.model_fields_set, self.__dict__
        for key, default in _file_defaults(type(self)).items():
            if key != "op" and key not in given:
                continue
            value = file_value(values[key])
            if key in self.axis_keys and isinstance(value, list):
                value = shortest_form(value)
            if key == "op" or value != default:
                keys[key] = value
        data = {key: keys.pop(key) for key in _DATA_KEYS if key in keys}
        return keys | data

    def settings(self) -> Keys:
        """The keys that say what the op does, as opposed to what it is given."""
        return {key: value for key, value in self.file_keys().items() if key not in _NOT_SETTINGS}

    def describe(self) -> str:
        """The op, its input and its settings, in one sentence."""
        return f"{self.op} of {self.input_text()}, with {self.settings_text()}."

    def input_text(self) -> str:
        exported = f", exported at {shape_text(self.export_shape)}" if self.export_shape else ""
        in_type = dtypes.type_text(self.dtype, self.quant)
        return f"{shape_text(self.shape)} ({self.layout}{in_type}{exported})"

    def settings_text(self) -> str:
        listed = self.settings().items()
        return ", ".join(key if value is True else f"{key} {value}" for key, value in listed)

    def meaning(self) -> Keys:
        """Equal for cases that are the same, however each spells its defaults."""
        return self.field_values()

    def data_shapes(self) -> list[tuple[int, ...]]:
        """The shapes in which the case's tensors count their cells."""
        return [self.shape, self.shape_in_layout(self.y_shape)]

    def entries_by_axis(self) -> dict[str, tuple[Any, ...]]:
        values = {key: getattr(self, key) for key in self.axis_keys}
        return {key: value for key, value in values.items() if isinstance(value, tuple)}

    @property
    def calls_by_step(self) -> dict[int, Pasted]:
        """Steps count from 1. A call that is the whole case is under 0."""
        if self.call:
            return {0: self.call}
        return {number: step.call for number, step in enumerate(self.chain, 1) if step.call}

    @property
    def warnings(self) -> tuple[str, ...]:
        """Where the case's words may not mean what their author thinks."""
        if self.input is None or (kind := self.number_type) is None:
            return self.written_warnings
        cut_off = dtypes.saturation_warnings(kind, self._filled(fill_channels_first).x)
        return (*self.written_warnings, *cut_off)

    def keys_with(self, changes: Keys) -> Keys:
        """None removes a key. `export_shape` follows a new shape, unless it is changed too."""
        keys = self.file_keys() | changes
        if self.export_shape and "export_shape" not in changes:
            keys["export_shape"] = self._export_for(tuple(keys["shape"]), keys.get("layout"))
        return {key: value for key, value in keys.items() if value is not None}

    def _export_for(self, shape: Shape, layout: str | None) -> Shape | None:
        if (export := self.export_x_shape) is None:
            return None
        layout = layout or self.layout
        new = layouts.channels_first_shape(shape, layout)
        followed = export_following(export, self.x_shape, new)
        return None if followed == new else layouts.shape_in_layout(followed, layout)

    def changed(self, **keys: Any) -> Self:
        """The same case with some keys replaced. None removes a key."""
        case = self.model_validate(self.keys_with(keys))
        keeps_call = self.call and keys.keys() <= {*_NOT_SETTINGS, "grad"}
        return case.read_from(self.call) if keeps_call else case

    def with_fill(self, convert: Callable[[float], float]) -> Self:
        """For spelling: with another form of the constant that it pads with, if it has one."""
        return self

    def with_input(self, x: Array) -> Self:
        """`x` is channels-first."""
        return self.changed(input=layouts.in_layout(x, self.layout))

    def rearranged(self, layout: str) -> Self:
        """The same op in another layout, which may add leading spatial axes of one cell.

        It is for spelling, where the data is given apart, so it is neither checked nor run.
        """
        added = len(layouts.spatial_axes(layout)) - self.rank
        batch, channels, *size = self.x_shape
        shape = layouts.shape_in_layout((batch, channels, *[1] * added, *size), layout)
        keys = self.field_values()
        for key, entries in self.entries_by_axis().items():
            keys[key] = (self.axis_keys[key],) * added + entries
        keys.update(shape=shape, layout=layout, export_shape=self._export_for(shape, layout))
        return self.unvalidated(keys, set(keys))


@cache
def _file_defaults(kind: type[Case]) -> Keys:
    fields = kind.model_fields.items()
    return {key: file_value(field.get_default(call_default_factory=True)) for key, field in fields}


WHOLE_CASE_KEYS = frozenset(Case.model_fields) - {"op"}
"""The keys that only a whole chain has, and none of its steps."""

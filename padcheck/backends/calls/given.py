"""What a call is given: its arguments, and the tensors that the case's other keys describe."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from padcheck.backends.calls.arguments import Arguments, Constant
from padcheck.backends.calls.signature import Signature
from padcheck.backends.calls.syntax import CallProblem, Invocation, is_tensor_name
from padcheck.core.case import Keys
from padcheck.core.layout import axes_left_out, channels_first_shape, spatial_axes
from padcheck.core.text import counted


class Site(NamedTuple):
    """What the case says around its call."""

    shape: tuple[int, ...]
    layout: str | None = None
    beside: Mapping[str, Any] = {}
    """`filter`, `out_channels`, and `nesting`: the weights' length at each depth."""


class Given(Arguments):
    def __init__(
        self,
        signature: Signature,
        written: dict[str, Any],
        invocation: Invocation,
        site: Site,
        loose: bool = False,
    ) -> None:
        super().__init__(signature, written, loose)
        self.invocation, self.site, self.shape = invocation, site, site.shape
        self.layout = ""
        self.has_bias = False
        """Whether the call adds one. It is 0 unless the case gives `bias`."""
        self.sized_from_beside = False
        self.warnings = list(invocation.warnings)
        self.settles_ties = ""

    @property
    def callee(self) -> str:
        """As a worker's code writes it."""
        return self.invocation.callee

    def takes(self, *layouts: str) -> int:
        """Settles the input's layout, and returns its number of spatial axes.

        Of the layouts with as many axes as the shape, the first holds unless the case names one.
        """
        fitting = [layout for layout in layouts if len(layout) == len(self.shape)]
        named = self.site.layout
        if named and len(named) == len(self.shape) and (named in layouts or self.loose):
            self.layout = named
        elif fitting and not named:
            self.layout = fitting[0]
        elif self.loose and not named and len(self.shape) < 3:
            self.layout = "HW"[-len(self.shape) :]
        else:
            axes = counted(len(self.shape), "axis", "axes")
            other = f"layout is {named}; give a call for that layout, or remove any layout key"
            has = other if fitting else f"shape has {axes}; change it"
            raise CallProblem(f"its input is {' or '.join(fitting or layouts)}, but {has}")
        ranks = {len(spatial_axes(layout)) for layout in layouts}
        if self.rank not in ranks:
            its = " or ".join(f"{rank}-D" for rank in sorted(ranks))
            raise CallProblem(f"is {its}, but the input is {self.rank}-D; change one of them")
        return self.rank

    @property
    def rank(self) -> int:
        return len(spatial_axes(self.layout))

    @property
    def batch(self) -> int:
        return channels_first_shape(self.shape, self.layout)[0]

    @property
    def channels(self) -> int:
        return channels_first_shape(self.shape, self.layout)[1]

    @property
    def size(self) -> tuple[int, ...]:
        return channels_first_shape(self.shape, self.layout)[2:]

    @property
    def x(self) -> str:
        """The input as the call takes it, from a worker's x, which always has N and C."""
        left_out = axes_left_out(self.layout)
        return f"x[{', '.join('0' * left_out)}]" if left_out else "x"

    def spatial(self, name: str, entries: Sequence[Any], neutral: object) -> list[Any]:
        """Of an entry for each axis of the layout, the spatial ones. N and C must be `neutral`."""
        for axis, entry in zip(self.layout, entries, strict=True):
            if axis in "NC" and entry != neutral:
                reason = f"it acts on {axis} of {self.layout}, and padcheck's ops leave that alone"
                raise CallProblem(f"{reason}; check the call on spatial axes", name)
        return [entry for axis, entry in zip(self.layout, entries, strict=True) if axis not in "NC"]

    def takes_any_axes(self, touched: Sequence[bool], channels_last: bool) -> int:
        """For a call that works on any axes, such as a pad. `touched` has an entry for each.

        N and C are axes that it leaves alone, on the framework's usual side where both fit.
        """
        axes = ("W", "HW", "DHW")
        first, last = [f"NC{each}" for each in axes], [f"N{each}C" for each in axes]
        whole = [*last, *first] if channels_last else [*first, *last]
        partial = ["W", "HW", "HWC", "CHW", "DHW", "DHWC", "CDHW", "WC", "CW"]
        fitting = [
            layout
            for layout in (*whole, *partial)
            if len(layout) == len(touched)
            and not any(acts and axis in "NC" for axis, acts in zip(layout, touched, strict=True))
        ]
        if not fitting:
            reason = "it acts on axes that can't be the spatial ones of any layout"
            raise CallProblem(f"{reason}; padcheck checks up to three, between or after N and C")
        return self.takes(*fitting)

    def tensor(self, name: str, source: str) -> None:
        """The argument must be a name, for which the code has `source`."""
        if self.loose and name not in self.written:
            return
        value = self[name]
        if not is_tensor_name(value):
            remedy = "write a plain name there, and give any values as keys of the case"
            raise CallProblem(f"is a tensor; {remedy}", name)
        self.written[name] = Constant(source, value)

    def input(self, name: str) -> None:
        """After `takes`."""
        self.tensor(name, self.x)

    def bias(self, name: str) -> None:
        """For a function's bias, which is a tensor or None."""
        if self.has(name):
            self.tensor(name, "b")
            self.has_bias = True

    def applied(self, *names: str) -> list[Any]:
        """What a layer is called with after its input, by these names. None where left out."""
        call = self.invocation.applied
        if call is None:
            return [None] * len(names)
        found = Signature(("input", *names), ("input", *names), {}).bind(*call[1:3])
        return [found.get(name) for name in names]

    def in_channels(self, name: str) -> None:
        if (name in self.written or not self.loose) and self.count(name) != self.channels:
            has = f"the input, as {self.layout}, has {counted(self.channels, 'channel')}"
            raise CallProblem(f"is {self[name]}, but {has}; change it, or the shape", name)

    def out_channels(self, name: str) -> int:
        return self.count(name) if name in self.written or not self.loose else self.channels

    def weights(
        self, name: str, order: str, groups: int | None = 1, transposed: bool = False
    ) -> Keys:
        """A function's weights: `filter`, `out_channels` and `groups`, from the keys beside it.

        `order` is the framework's: O and I for the axes of output and input channels, M in place
        of O for a depthwise multiplier, and * for the filter. `groups` is None where it follows
        from the weights' shape.
        """
        self.tensor(name, "w")
        self.sized_from_beside = True
        filter, outputs, inputs = self._weights_shape(order, transposed)
        if "M" in order:
            groups = self.channels
        elif groups is None:
            groups = max(self.channels // inputs, 1) if inputs and not transposed else 1
        if inputs and inputs * (1 if transposed else groups) != self.channels:
            has = f"the input, as {self.layout}, has {self.channels:,}"
            taken = counted(inputs * (1 if transposed else groups), "input channel")
            raise CallProblem(f"the weights are for {taken}, but {has}; change one", name)
        if outputs and transposed:
            outputs *= groups
        outputs = self.site.beside.get("out_channels", outputs or self.channels)
        return {"filter": filter, "out_channels": outputs, "groups": groups}

    def _weights_shape(self, order: str, transposed: bool) -> tuple[list[int], int, int]:
        """The filter, and the lengths of the O and I axes in padcheck's order, or 0 if unknown."""
        filter, nesting = self.site.beside.get("filter"), self.site.beside.get("nesting", [])
        if filter is not None and len(filter) == self.rank + 2:
            axes = list(zip(order.replace("*", "*" * self.rank), filter, strict=True))
            lengths, filter = dict(axes), [cells for axis, cells in axes if axis == "*"]
            if "M" in order and lengths["I"] != self.channels:
                has = f"the input, as {self.layout}, has {self.channels:,}"
                raise CallProblem(
                    f"is for {counted(lengths['I'], 'channel')}, but {has}; change one", "filter"
                )
            if "M" in order:
                return filter, lengths["I"] * lengths["M"], 1
            return filter, lengths["O"], lengths["I"]
        if len(nesting) == self.rank + 2:
            first, second, *nested = nesting
            outputs, inputs = (second, first) if transposed else (first, second)
            return self._per_axis(filter or nested), outputs, inputs
        if filter is None and len(nesting) != self.rank:
            remedy = "give filter, which may be their whole shape, or weights as a nested list"
            raise CallProblem(f"the call doesn't say how large its weights are; {remedy}")
        return self._per_axis(filter or nesting), 0, 0

    def _per_axis(self, filter: Sequence[int]) -> list[int]:
        if len(filter) not in (1, self.rank):
            remedy = f"give 1, {self.rank}, or {self.rank + 2} for the weights' whole shape"
            raise CallProblem(f"has {counted(len(filter), 'number')}; {remedy}", "filter")
        return list(filter) * (self.rank // len(filter))

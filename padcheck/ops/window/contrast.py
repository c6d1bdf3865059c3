"""How the windows of two models' layers differ, with the pads and crops around them counted in."""

from __future__ import annotations

from typing import NamedTuple

from padcheck.core.cause import cells
from padcheck.core.compound import Compound, Contrast, line_of, on_axes
from padcheck.core.text import counted
from padcheck.core.windows import Axis, same_ends
from padcheck.ops.pad.contrast import ends_of
from padcheck.ops.window.case import Windowed

Said = tuple[str, str] | None
"""A cause and a sentence."""


class Windows(NamedTuple):
    compound: Compound
    main: Windowed

    def axis(self, index: int) -> Axis:
        """As if one layer did it all. A crop is then a negative pad."""
        compound, own = self.compound, self.main.axes[index]
        outer, inner = line_of(compound.before, index), line_of(compound.after, index)
        size, length = compound.size[index], compound.output_size[index]
        if self.main.is_transposed:
            before = own.before + outer.start * own.stride + inner.start
            after = (size - 1) * own.stride + own.span - before - length
            return own._replace(size=length, before=before, after=after, windows=size)
        before = (own.before - inner.start * own.stride) * outer.step - outer.start
        after = own.after + ends_of(compound.before, index)[1]
        after += ends_of(compound.after, index)[1] * own.stride
        stride = own.stride * inner.step * outer.step
        dilation = own.dilation * outer.step if own.filter > 1 else 1
        return Axis(size, own.filter, stride, dilation, before, after, length)

    @property
    def axes(self) -> list[Axis]:
        return list(map(self.axis, range(self.main.rank)))

    @property
    def reads_outside(self) -> bool:
        return any(
            axis.before > 0 or axis.cells(axis.windows - 1)[-1] >= axis.size for axis in self.axes
        )

    @property
    def overhangs(self) -> bool:
        """Whether a last window runs past the padding too."""
        return any(a.cells(a.windows - 1)[-1] >= a.size + a.after for a in self.axes)


def geometry_contrasts(a: Windows, b: Windows) -> list[Contrast]:
    """Another filter, stride or dilation moves every window, so the padding then goes unsaid."""
    pair = _Pair(a, b)
    spacings = [
        contrast
        for say in (pair.filters, pair.strides, pair.dilations)
        for contrast in on_axes(a.compound, say)
    ]
    return spacings or list(on_axes(a.compound, pair.crops if a.main.is_transposed else pair.pads))


class _Pair(NamedTuple):
    a: Windows
    b: Windows

    def filters(self, index: int, name: str) -> Said:
        a, b = self.a.axis(index).filter, self.b.axis(index).filter
        said = f"on {name}, A's window has {cells(a)} and B's has {b}"
        return None if a == b else ("filter-differs", said)

    def strides(self, index: int, name: str) -> Said:
        a, b = self.a.axis(index), self.b.axis(index)
        if a.stride == b.stride or a.windows == b.windows == 1:
            return None
        return "stride-differs", f"on {name}, A's stride is {a.stride} and B's is {b.stride}"

    def dilations(self, index: int, name: str) -> Said:
        a, b = self.a.axis(index), self.b.axis(index)
        if a.dilation == b.dilation or min(a.filter, b.filter) == 1:
            return None
        cause = "dilation-ignored" if b.dilation == 1 else "dilation-differs"
        return cause, f"on {name}, A's dilation is {a.dilation} and B's is {b.dilation}"

    def pads(self, index: int, name: str) -> Said:
        a, b = self.a.axis(index), self.b.axis(index)
        ours, theirs = max(a.windows, 0), max(b.windows, 0)
        counts = f"{counted(ours, 'window')} on {name} and B has {theirs:,}"
        if a.before == b.before:
            if a.windows == b.windows:
                return None
            longer, other = (self.a, self.b) if a.windows > b.windows else (self.b, self.a)
            if a.after == b.after and longer.main.rounds_up and not other.main.rounds_up:
                cause, who = ("ceil-ignored", "A") if longer is self.a else ("ceil-forced", "B")
                return cause, f"A has {counts}, since only {who} rounds the number up"
            return self._padding_cause(a, b), f"{self._ends('pads', a, b, name)}, so A has {counts}"
        shift = a.before - b.before
        moved = f"B's windows start {cells(abs(shift))} {'later' if shift > 0 else 'earlier'}"
        fewer = "" if a.windows == b.windows else f", and A has {counts}"
        return self._padding_cause(a, b), f"{self._ends('pads', a, b, name)}, so {moved}{fewer}"

    def crops(self, index: int, name: str) -> Said:
        """For a transposed convolution."""
        a, b = self.a.axis(index), self.b.axis(index)
        if (a.before, a.size) == (b.before, b.size):
            return None
        effects, shift = [], a.before - b.before
        if shift:
            effects.append(
                f"B's output lies {cells(abs(shift))} {'later' if shift > 0 else 'earlier'}"
            )
        if a.size != b.size:
            effects.append(f"A gives {cells(a.size)} and B gives {b.size}")
        cause = self._padding_cause(a, b)
        added = [each.main.entries_by_axis()["output_padding"][index] for each in self]
        if not shift and not added[1] and a.size - b.size == added[0]:
            cause = "output-padding-ignored"
        return cause, f"{self._ends('crops', a, b, name)}, so {', and '.join(effects)}"

    def _ends(self, verb: str, a: Axis, b: Axis, name: str) -> str:
        ours, theirs = (f" ({each.main.pad})" if each.main.is_same else "" for each in self)
        by_a = f"{a.before} at the start and {a.after} at the end{ours}"
        said = f"A {verb} {name} by {by_a}, and B by {b.before} and {b.after}{theirs}"
        if min(a.before, a.after, b.before, b.after) < 0:
            said += f" (less than 0 is a {'crop' if verb == 'pads' else 'pad'})"
        return said

    @property
    def _only_crops_differ(self) -> bool:
        trims = [trim for each in self for trim in (*each.compound.before, *each.compound.after)]
        only_crop = bool(trims) and not any(trim.adds_cells for trim in trims)
        return only_crop and self.a.main.settings() == self.b.main.settings()

    def _padding_cause(self, a: Axis, b: Axis) -> str:
        if self._only_crops_differ:
            return "crop-differs"
        if (a.windows, a.size) == (b.windows, b.size):
            for own, other, windows in ((a, b, self.a), (b, a, self.b)):
                ends = same_ends(own.before + own.after, windows.main.axis_pad(0))
                if windows.main.is_same and ends == (own.before, other.before):
                    return "same-wrong-side"
            if (a.before, a.after) == (b.after, b.before):
                return "pads-swapped"
        if b.before == b.after == 0 and min(a.before, a.after) >= 0:
            return "padding-dropped"
        return "padding-differs"

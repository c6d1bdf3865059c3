"""What the rest of padcheck may ask about an op. Each op's folder answers for itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from padcheck.core.black_box import BlackBox, Effort, Guess
from padcheck.core.case import Case, Keys
from padcheck.core.cause import Causes
from padcheck.core.compound import Compound, Contrast, Size
from padcheck.core.diagnosis import Diagnosis
from padcheck.core.layer import Array, Footprint, Layer, Tensors
from padcheck.core.layers import NetworkLayer, layer_parts, layers_text
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Ask, Changes, Combining, Prober
from padcheck.core.program import Recipe
from padcheck.core.ranges import Ranges
from padcheck.core.reading import Reading
from padcheck.core.refusal import Refusal
from padcheck.core.shrinking import Bulk, fewer, reshaped
from padcheck.core.space import Part
from padcheck.core.verdict import Kind
from padcheck.core.windows import Pairs

C = TypeVar("C", bound=Case)
Working = tuple[str, str]
"""One line of an axis's arithmetic: what is worked out, and how."""
OTHER_SIZES = (1, 2, 3, 4, 7, 12)
"""Cells added to each axis, to tell apart causes that agree on the case itself."""


class PictureWords(NamedTuple):
    row: str = "output"
    column: str = "input cell"
    rows_are_cells: bool = True
    """Whether row i of the picture is what cell i of the output reads."""
    rows_are_input: bool = False
    """Whether row i is instead the output cells that cell i of the input reaches."""


class Op(Generic[C]):
    """The defaults suit an op about which there is nothing more to say."""

    case: type[C]
    """Holds the keys, and builds the reference."""
    other_names: tuple[str, ...] = ()
    """What frameworks call it, in lower case and without punctuation."""

    @property
    def name(self) -> str:
        return str(self.case.model_fields["op"].default)

    # Diagnosing.

    geometry_causes: Causes = ()
    """Those that move windows or change their number, and so can leave a case no output."""
    value_causes: Causes = ()
    causes_combine = True
    """Whether one cause can vary a layer that another has varied."""

    @property
    def causes(self) -> Causes:
        """Where several fit alike, the first leads."""
        return (*self.geometry_causes, *self.value_causes)

    def layer_to_vary(self, case: C) -> Layer | None:
        return case.layer() if case.has_layer else None

    def refusals(self, case: C) -> Iterable[Refusal]:
        """The causes that could explain a refusal of this case. `holds` tests each."""
        return ()

    def overrun(self, case: C, ask: Ask) -> Diagnosis | None:
        """A fault that writes past this case's output, if the backend shows it on a safer case."""
        return None

    def measure(self, case: C, prober: Prober) -> Iterable[Reading]:
        """Geometries that fit what the backend reads. The caller checks each against the output."""
        return ()

    def combining(self, case: C) -> Combining | None:
        """None if no map from cells to cells gives the result. Any gradient is a sum over dy."""
        return Combining()

    def fresh(self, case: C) -> list[Changes]:
        """Roomy cases that no cause was fitted to. The first keeps what it can of the geometry."""
        size = list(enumerate(case.x_shape[2:]))
        return [
            {"size_in": [cells + 3 + axis for axis, cells in size]},
            {"size_in": [cells + 8 - axis for axis, cells in size]},
        ]

    def guess(self, case: C, size: tuple[int, ...]) -> Iterable[Reading]:
        """For output that can't be probed: geometries that give its spatial size, nearest first."""
        return ()

    def nearby(self, case: C) -> list[Changes]:
        """Cases on which causes that agree on this one may part."""
        return [{"size_in": [cells + more for cells in case.x_shape[2:]]} for more in OTHER_SIZES]

    def larger(self, case: C) -> list[Changes]:
        """Cases with room to refute a pair of causes that fits this one by chance."""
        return []

    def longer(self, case: C) -> Changes | None:
        """The same geometry on more cells, where a fault that leaves this output open may show."""
        return None

    def absorbing(self, earlier: Case, case: C) -> Iterable[Case]:
        """The single steps that an optimiser may make of a pad and this step, rightly or not."""
        return ()

    def cropped(self, case: C, pairs: Pairs) -> Iterable[Case]:
        """The single steps that may do this step and a later crop, whose `pairs` are negative."""
        return ()

    def docs_apply(self, case: C, causes: Sequence[str], kind: Kind) -> bool:
        """Whether what a framework documents about these causes covers this case."""
        return True

    # Identifying.

    def identify(self, box: BlackBox, effort: Effort) -> Iterable[Guess]:
        """Settings that measurements of a function suggest. The caller tests each."""
        return ()

    # Sweeping.

    options: tuple[str, ...] = ("input",)
    """The keys that a smaller case may do without, in the order in which to drop them."""

    def space(self, ranges: Ranges) -> Iterable[Part]:
        return ()

    def describe_space(self, ranges: Ranges) -> str | None:
        """What follows the op's name in a sweep's statement of what it covered."""
        return None

    network_layers: Sequence[NetworkLayer] = ()

    def layers(self, ranks: Sequence[int]) -> Iterable[Part]:
        """The op as networks use it, with each axis in turn around the sizes that kernels block."""
        return layer_parts(self.name, self.network_layers, ranks)

    def describe_layers(self) -> str:
        """What follows the op's name under LAYERS_LEGEND. It is empty if there are no layers."""
        return layers_text(self.network_layers) if self.network_layers else ""

    def fused_pairs(self, ranks: Sequence[int]) -> Iterable[Part]:
        """Chains of two steps that optimisers fuse, of which this op is the second."""
        return ()

    def plainly_right(self, runs: Sequence[tuple[C, Tensors, Outcome]]) -> set[int]:
        """Some of the runs that are ok, by number, if the op can tell that for many at once."""
        return set()

    def traits(self, case: C) -> int:
        """Beside those of its input."""
        return 0

    def bulk(self, case: C) -> Bulk:
        return Bulk()

    def one_image(self, case: C) -> Keys:
        return reshaped(case, (1, *case.x_shape[1:]))

    def fewer_channels(self, case: C) -> Iterator[Keys]:
        batch, channels, *size = case.x_shape
        return (reshaped(case, (batch, count, *size)) for count in fewer(channels, 1))

    def shorter_lengths(self, case: C, axis: int) -> list[int]:
        return fewer(case.x_shape[2 + axis], 1)

    def smaller_settings(self, case: C) -> Iterable[Keys]:
        return ()

    # Explaining, porting and auditing.

    picture = PictureWords()

    def arithmetic(self, case: C, axis: int) -> Iterable[Working]:
        return ()

    def ports(self, case: C) -> Iterable[Recipe]:
        """Other ways to write the case, simplest first. Only a run shows which are right."""
        return ()

    def lookalikes(self, case: C, size: Size) -> Iterable[Case]:
        """Other settings that give an output of that size, for a framework that lacks these."""
        return ()

    def describe_weights(self, case: C, place: Callable[[Array], Array], axes: int) -> str:
        """Names the `axes` axes that `place` gives the op's weights, if it has any."""
        return ""

    def narrowed(self, keys: Keys, channels: int, cut: Callable[[int], int]) -> tuple[int, Keys]:
        """For a model's layer: fewer input channels, and the keys that change with them."""
        return cut(channels), {}

    def is_routine(self, keys: Keys) -> bool:
        """Whether a model's layer is dear to run whole, and keeps its kernel when narrowed."""
        return False

    # Comparing two models.

    def contrasts(self, a: Compound, b: Compound, never_negative: bool) -> Iterable[Contrast]:
        """Why two layers disagree on one input, of which at least one is this op."""
        return ()

    def footprint_of(self, compound: Compound, axis: int) -> Footprint | None:
        return compound.footprint(axis)

    def keys_for_input(self, case: C, size: Size, likely_output: Size) -> Keys:
        """For another input size: the numbers that a model works out from its input's."""
        return {}

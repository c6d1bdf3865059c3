"""crop_and_resize."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from padcheck.core.case import Keys
from padcheck.core.layer import Tensors
from padcheck.core.op import Op, Working
from padcheck.core.outcome import Outcome
from padcheck.core.probing import Prober
from padcheck.core.program import Recipe
from padcheck.core.ranges import Ranges
from padcheck.core.reading import Reading
from padcheck.core.shrinking import Bulk, lower_on_an_axis
from padcheck.core.space import Part, numbers_text
from padcheck.core.traits import rescaling_traits, trait
from padcheck.ops.crop.case import LISTED_BOXES, CropAndResizeCase
from padcheck.ops.crop.causes import (
    box_ignored_at_same_size,
    box_index_ignored,
    box_index_limited,
    crop_rows_copied,
    crop_tie_rounding,
    edge_rounding,
)
from padcheck.ops.crop.layers import CROP_LAYERS
from padcheck.ops.crop.measure import measure_crop
from padcheck.ops.crop.ports import crop_recipes
from padcheck.ops.crop.space import crop_parts
from padcheck.ops.resize.end_to_end import plainly_right_rows
from padcheck.ops.resize.op import METHOD_TRAITS, line_text

_WHOLE_IMAGE = trait(59, "box is the whole image", "box isn't the whole image")


class CropAndResizeOp(Op[CropAndResizeCase]):
    case = CropAndResizeCase
    network_layers = CROP_LAYERS
    value_causes = (
        edge_rounding,
        crop_tie_rounding,
        box_index_ignored,
        box_index_limited,
        box_ignored_at_same_size,
        crop_rows_copied,
    )
    causes_combine = False  # Each starts from the case's own boxes.

    def measure(self, case: CropAndResizeCase, prober: Prober) -> Iterator[Reading]:
        return measure_crop(case, prober)

    def space(self, ranges: Ranges) -> Iterator[Part]:
        return crop_parts(ranges)

    def describe_space(self, ranges: Ranges) -> str | None:
        if 2 not in ranges.rank:
            return None
        sizes = f"each size {numbers_text(ranges.sample_size)} to each"
        return f" of a whole image, on H and on W: {sizes}, by each method."

    def plainly_right(self, runs: Sequence[tuple[CropAndResizeCase, Tensors, Outcome]]) -> set[int]:
        return plainly_right_rows(runs, CropAndResizeCase.sampling)

    def traits(self, case: CropAndResizeCase) -> int:
        whole = _WHOLE_IMAGE if case.boxes == ((0, 0, 1, 1),) else 0
        return rescaling_traits(case) | METHOD_TRAITS[case.method] | whole

    def bulk(self, case: CropAndResizeCase) -> Bulk:
        return Bulk(outputs=1 + len(case.boxes), size=sum(case.size))

    def one_image(self, case: CropAndResizeCase) -> Keys:
        return super().one_image(case) | {"box_indices": None}

    def smaller_settings(self, case: CropAndResizeCase) -> Iterator[Keys]:
        yield from lower_on_an_axis("size", case.size)
        for box, image in zip(case.boxes, case.box_indices, strict=True):
            yield {"boxes": [box], "box_indices": [image]}

    def arithmetic(self, case: CropAndResizeCase, axis: int) -> Iterator[Working]:
        size = case.x_shape[2 + axis]
        for box in range(min(len(case.boxes), LISTED_BOXES)):
            start, step = case.line(box, axis)
            last = start + step * (case.size[axis] - 1)
            ends = f"the last at exactly {last}, on an image of 0 to {size - 1}"
            yield f"box {box}", f"sample i lies at {line_text(start, step)}, {ends}"

    def ports(self, case: CropAndResizeCase) -> Iterator[Recipe]:
        return crop_recipes(case)

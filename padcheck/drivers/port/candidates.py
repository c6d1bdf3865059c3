"""The ways to write a case that a search tries, and how a backend spells each."""

from __future__ import annotations

from collections.abc import Iterator

from padcheck.backends.backend import Backend
from padcheck.backends.call import Call, Unsupported
from padcheck.backends.typed_ports import typed_like
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.core.layout import shape_in_layout
from padcheck.core.probing import with_channels_last
from padcheck.core.program import Recipe, program_of
from padcheck.drivers.port.chains import with_one_step_ported
from padcheck.ops.registry import op_of

AS_WRITTEN = "is the native call"
RESPELLED = "is the same layer, written plainly"


def candidates(case: Case) -> Iterator[Recipe]:
    """The native call, then ports for any size, then ports for this size. Simplest first."""
    yield Recipe(AS_WRITTEN, program_of(case))
    if case.is_chain:
        yield from with_one_step_ported(case)
        return
    if case.call:
        case = case.read_from(None)
        yield Recipe(RESPELLED, program_of(case))
    yield from op_of(case).ports(case)
    # Some kernels exist in only one layout.
    if moved := with_channels_last(case):
        yield Recipe(f"has its input and output in {moved.layout}", program_of(moved))
        for does, program in op_of(moved).ports(moved):
            yield Recipe(f"has its input and output in {moved.layout}, and {does}", program)


def in_usual_layout(case: Case, backend: Backend) -> Case:
    """The same op as the backend's users hold their tensors, and without its data."""
    wanted = backend.usually_channels_last
    if wanted is None or wanted == case.channels_last:
        return case
    layout = f"N{case.axis_names}C" if wanted else f"NC{case.axis_names}"
    no_data = dict.fromkeys(["input", "cotangent", "expect", "observed"])
    try:
        moved = case.changed(shape=shape_in_layout(case.x_shape, layout), layout=layout, **no_data)
    except ValueError:  # A chain's pasted steps fix its layout.
        return case
    return moved.read_from(None)


def spell_recipe(backend: Backend, case: Case, recipe: Recipe, data: Tensors) -> Call:
    """A pasted call that stands for several steps is still one call on its own framework."""
    if recipe.does == AS_WRITTEN:
        return backend.spell_case(case, data)
    return backend.exporting(case, backend.spell_port(case, recipe.program, data))


def without_type(backend: Backend, case: Case, recipe: Recipe, data: Tensors) -> Call:
    """The same steps with no casts or scales around them."""
    if recipe.does != AS_WRITTEN:
        return backend.spell_program(typed_like(case, recipe.program), data)
    try:
        return backend.spell_float32(case, data)
    except Unsupported:  # A model's own node may exist only in its type.
        return backend.spell_case(case, data)

"""Reads a model at its own input shapes, and at each of the sizes that are audited."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from padcheck.backends.model import Layers, Model
from padcheck.backends.model_files import refusing
from padcheck.core.audited import Audited, Stop
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.cases import Form
from padcheck.drivers.audit.inputs import Images, Shapes, fixed_shapes, given_shapes, images_of
from padcheck.drivers.audit.measuring import measured
from padcheck.drivers.audit.plan import Plan
from padcheck.drivers.audit.slices import slices_notes
from padcheck.drivers.models import model_name, opened_model
from padcheck.engine.workers.session import DEFAULT_TIMEOUT


@dataclass(frozen=True)
class Audit:
    """A model that has been read, and is ready to run."""

    about: Audited
    plan: Plan
    own_backend: str
    """The one that runs the model's format."""

    @property
    def shapes(self) -> Shapes:
        return dict(self.about.shapes)

    @property
    def steps(self) -> int:
        """For each backend."""
        return sum(1 + len(each.at_sizes) for each in self.plan.merged)


def read_audit(
    model: object,
    shapes: Sequence[str] = (),
    sizes: range | None = None,
    keep_channels: bool = False,
    timeout: float = DEFAULT_TIMEOUT,
    respelled: bool = False,
) -> Audit:
    """`model` is what `opened_model` takes, and `shapes` are as --shape takes them.

    With `respelled`, no layer runs as the model's own call.
    """
    name = model_name(model)
    with opened_model(model, timeout) as found, measured(found, timeout) as opened, refusing(name):
        given = given_shapes(opened.inputs, shapes)
        fixed = fixed_shapes(opened, given, sizes)
        images = images_of(opened, fixed) if sizes else None
        at_sizes = {size: opened.layers(images.at(fixed, size)) for size in sizes or () if images}
        if images and not given:
            fixed = _where_it_runs(opened, fixed, at_sizes)
        own = next((size for size in at_sizes if images and images.at(fixed, size) == fixed), None)
        layers = at_sizes[own] if own else opened.layers(fixed)
    if not layers.read and not layers.unread:
        raise BadInput(f"{name}: has no conv, pool, pad or resize layer, so nothing to audit")
    plan = Plan(layers, at_sizes, Form(whole=keep_channels, as_called=not respelled))
    notes = [note for each in (layers, *at_sizes.values()) for note in each.notes]
    notes += slices_notes(layers.flows)
    if sizes and images:
        notes.insert(0, _sizes_note(sizes, images))
    nodes = {layer.node for layer in layers.read} | {node for node, _ in layers.unread}
    stops = _stops(layers, at_sizes)
    about = Audited(Path(name).name, fixed, sizes, len(nodes), tuple(dict.fromkeys(notes)), stops)
    return Audit(about, plan, opened.backend)


def _where_it_runs(model: Model, first: Shapes, at_sizes: Mapping[int, Layers]) -> Shapes:
    """A model without a size of its own takes the first at which all of its layers are reached."""
    running = next((size for size, layers in at_sizes.items() if not layers.stops), None)
    return fixed_shapes(model, {}, range(running, running + 1)) if running else first


def _sizes_note(sizes: range, images: Images) -> str:
    axes = "axis" if len(images.axes) == 1 else "axes"
    which = f"{axes} {', '.join(map(str, images.axes))} of {', '.join(images.names)}"
    return f"Sizes {sizes[0]}..{sizes[-1]} are set on {which}."


def _stops(own: Layers, at_sizes: Mapping[int, Layers]) -> tuple[Stop, ...]:
    """A runtime stops at the first node that doesn't fit, so only that one is a finding."""
    stops = {node: Stop(node, reason, at_own_size=True) for node, reason in own.stops[:1]}
    for size, layers in at_sizes.items():
        for node, reason in layers.stops[:1]:
            stop = stops.get(node, Stop(node, reason))
            stops[node] = stop._replace(sizes=(*stop.sizes, size))
    return tuple(stops.values())

"""A model as its window layers, each with the pads and crops that belong to it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from padcheck.backends.flow import MOVES, Flow
from padcheck.backends.flow_axes import (
    REDUCE,
    Places,
    carried,
    carried_back,
    in_the_inputs_order,
    is_pad,
    is_reordering,
    length_at,
    long_axes,
    places_in,
    spatial_places,
)
from padcheck.backends.flow_graph import readers_in
from padcheck.core.case import Keys
from padcheck.core.compound import Compound, Size, Trim
from padcheck.drivers.diff.models.cellwise import (
    CELLWISE,
    commutes,
    cuts_off_below_zero,
    reads_the_whole_image,
)
from padcheck.drivers.diff.models.node import Node
from padcheck.drivers.diff.models.rewriting import plainer
from padcheck.drivers.diff.models.trims import may_trim, on_one_plane, trim_of

_CROPS = re.compile("slice|crop|narrow", re.IGNORECASE)
_KEEP_THE_SIGN = ("max_pool", "avg_pool", "adaptive_max_pool", "adaptive_avg_pool", "pool_unpool")


class Network:
    def __init__(self, flows: Sequence[Flow]) -> None:
        self.flows = flows = plainer(flows)
        self.places = spatial_places(flows)
        self._oriented = in_the_inputs_order(flows, self.places)
        self.readers = readers_in(flows)
        self.roots: dict[Flow, Flow] = {}
        """For each flow, the one whose cells it only moves or maps one by one, or else itself."""
        self.exits: dict[Flow, list[Flow]] = defaultdict(list)
        """For each root, the ops that do more with its cells."""
        self.never_negative: set[Flow] = set()
        for flow in flows:
            self._place(flow)
        self._taken: set[Flow] = set()
        self.nodes = self._nodes()

    def _place(self, flow: Flow) -> None:
        roots = {self.roots[source] for source in flow.inputs}
        if len(roots) == 1 and self._keeps_the_image(flow):
            self.roots[flow] = roots.pop()
        else:
            self.roots[flow] = flow
            for root in roots:
                self.exits[root].append(flow)
        keeps_sign = _keeps_the_sign(flow) and self.never_negative.issuperset(flow.inputs)
        if flow.role == "rectifier" or keeps_sign:
            self.never_negative.add(flow)

    def _keeps_the_image(self, flow: Flow) -> bool:
        """A reshape may end a pixel shuffle, and then its axes are those of another image."""
        if flow.role == "reshape":
            places = self.places.get(source := flow.inputs[0])
            return places is not None and carried(flow, source, places) is not None
        is_local = flow.role in (*MOVES, *CELLWISE) and not reads_the_whole_image(flow)
        return is_local and flow in self.places

    def _nodes(self) -> list[Node]:
        """Crops go to the layer before them if it has no other use, and else to the one after."""
        mains = {flow: keys for flow in self.flows if (keys := self._layer_keys(flow))}
        after = {flow: self._crops_after(flow) for flow in mains}
        self._taken.update(part for crops in after.values() for part, _ in crops)
        nodes = [self._layer(flow, keys, after[flow]) for flow, keys in mains.items()]
        served = {part for node in nodes for part in node.parts}
        for flow in reversed(self.flows):
            if flow not in served and may_trim(flow) and (node := self._trims_alone(flow)):
                nodes.append(node)
                served.update(node.parts)
        order = {flow: number for number, flow in enumerate(self.flows)}
        return sorted(nodes, key=lambda node: order[node.flow])

    def _layer_keys(self, flow: Flow) -> Keys | None:
        """A converter may write a global pool as a mean."""
        if flow.keys:
            return None if may_trim(flow) else flow.keys
        places = self.places.get(flow.inputs[0]) if flow.role in REDUCE else None
        if not places or flow.shape is None:
            return None
        size = [length_at(flow.inputs[0], place) for place in places]
        others = set(flow.axes) - set(places)
        if any(length_at(flow.inputs[0], axis) > 1 for axis in others):
            return None
        pooled = [1 if p in flow.axes else cells for p, cells in zip(places, size, strict=True)]
        op = "adaptive_avg_pool" if flow.role == "mean" else "adaptive_max_pool"
        return {"op": op, "shape": size, "layout": "DHW"[-len(size) :], "size": pooled}

    def _layer(self, flow: Flow, keys: Keys, after: list[tuple[Flow, Trim]]) -> Node:
        main = on_one_plane(keys)
        places = places_in(keys["layout"]) if flow.keys else self.places[flow.inputs[0]]
        # An unpool's keys are those of its pool, whose input it doesn't read.
        before, places = ([], places) if main.starts_with else self._trims_before(flow, places)
        size = _size_of(before[0][0].inputs[0], places) if before else main.x_shape[2:]
        compound = Compound(size, _trims(before), main, _trims(after))
        parts = (*[part for part, _ in before], flow, *[part for part, _ in after])
        shared = tuple(part.node for part, _ in before if len(self.exits[part]) > 1)
        return Node(compound, flow, parts, places, shared)

    def _trims_alone(self, flow: Flow) -> Node | None:
        places = self.places.get(flow) or (places_in(flow.keys["layout"]) if flow.keys else None)
        own = trim_of(flow, places) if places and flow.shape else None
        if places is None or own is None or own.changes_nothing:
            return None
        earlier, places = self._trims_before(flow, places)
        steps = [*earlier, (flow, own)]
        compound = Compound(_size_of(steps[0][0].inputs[0], places), _trims(steps), None)
        return Node(compound, flow, tuple(part for part, _ in steps), places)

    def _trims_before(self, flow: Flow, places: Places) -> tuple[list[tuple[Flow, Trim]], Places]:
        """Also gives the places in the first one's input."""
        found: list[tuple[Flow, Trim]] = []
        first_places, crossed = places, list[Flow]()
        flow = flow.inputs[0]
        while len(flow.inputs) == 1 and flow.shape is not None and flow not in self._taken:
            if may_trim(flow):
                trim = trim_of(flow, places)
                if trim is None or not all(commutes(trim, each) for each in crossed):
                    break
                found.insert(0, (flow, trim))
                first_places = places
            elif flow.role in (*MOVES, *CELLWISE) and not reads_the_whole_image(flow):
                if flow.role in CELLWISE:
                    crossed.append(flow)
                if (earlier := carried_back(flow, flow.inputs[0], places)) is None:
                    break
                places = earlier
            else:
                break
            flow = flow.inputs[0]
        return found, first_places

    def _crops_after(self, flow: Flow) -> list[tuple[Flow, Trim]]:
        found: list[tuple[Flow, Trim]] = []
        while len(self.exits[flow]) == 1 and may_trim(crop := self.exits[flow][0]):
            places = self.places.get(crop.inputs[0])
            trim = trim_of(crop, places) if places and crop.shape else None
            if trim is None or trim.adds_cells:
                break
            found.append((crop, trim))
            flow = crop
        return found

    def hidden_behind(self, node: Node) -> Flow | None:
        """The op before a layer, if padcheck can't tell what that does to the spatial axes."""
        root = self.roots[node.entry]
        if root.role == "concat":
            return root if root.axes[0] in self.places.get(root, root.axes) else None
        if root.role in ("other", "unread", "reshape", "repeat", "slice"):
            return None if any(root in each.parts for each in self.nodes) else root
        return None

    @property
    def ends(self) -> list[Flow]:
        """Those that nothing reads, which are mostly the model's outputs."""
        return [flow for flow in self.flows if flow.inputs and not self.readers[flow]]

    def axis_order(self, node: Node) -> tuple[int, ...]:
        """For each of a node's spatial axes, which of the model's input it is."""
        places = self._oriented.get(node.entry, ())
        if is_reordering(places, node.places):
            return tuple(map(places.index, node.places))
        return tuple(range(len(node.places)))

    def is_rectified(self, flow: Flow) -> bool:
        """Whether nothing below zero in it has any effect."""
        readers = self.readers[flow]
        return bool(readers) and all(
            self.is_rectified(each) if each.role in MOVES else cuts_off_below_zero(each)
            for each in readers
        )

    def only_goes_into_sums(self, node: Node) -> bool:
        uses = {flow.role for flow in self.exits[node.flow]}
        return bool(uses) and uses.issubset(CELLWISE)

    def is_of_a_norm(self, node: Node) -> bool:
        return node.flow.role in REDUCE and self.only_goes_into_sums(node)

    def _unread_crop_after(self, flow: Flow) -> Flow | None:
        """One whose bounds or input aren't known, or that leaves nothing."""
        for reader in self.readers[flow]:
            if reader.role in (*MOVES, *CELLWISE) and len(reader.inputs) == 1:
                if found := self._unread_crop_after(reader):
                    return found
            elif _CROPS.search(reader.op) and (reader.role != "slice" or not all(reader.spans)):
                return None if reader.keys else reader
        return None

    def hidden_after(self, node: Node, size: Size) -> Flow | None:
        """An op that padcheck doesn't follow, and that may bring a layer's result to this size."""
        for flow in self.exits[node.parts[-1]]:
            places = self.places.get(flow.inputs[0])
            is_image = len(flow.shape or ()) == len(flow.inputs[0].shape or ())
            is_hidden = flow.role in ("other", "unread") and is_image
            if is_hidden and places and long_axes(_size_of(flow, places)) == long_axes(size):
                return flow
        return self._unread_crop_after(node.parts[-1])

    def neighbours(self, node: Node) -> tuple[Node | None, Node | None]:
        """The nodes straight before and after it, where their results have no other use."""

        def feeds(first: Node, second: Node) -> bool:
            last = first.parts[-1]
            if self.roots[flow := second.entry] is not last or len(self.exits[last]) > 1:
                return False
            while flow is not last and flow.role in MOVES:
                flow = flow.inputs[0]
            # Only a crop can change places with an activation.
            return flow is last or first.only_crops or second.only_crops

        before = next((each for each in self.nodes if feeds(each, node)), None)
        return before, next((each for each in self.nodes if feeds(node, each)), None)


def _keeps_the_sign(flow: Flow) -> bool:
    keys = flow.keys or {}
    if is_pad(flow):
        return bool(keys.get("value", 0) >= 0)
    if keys:
        return keys["op"] in _KEEP_THE_SIGN or keys.get("method") in ("nearest", "linear", "area")
    return flow.role in (*MOVES, *REDUCE, "slice", "concat")


def _size_of(flow: Flow, places: Places) -> Size:
    return tuple(length_at(flow, place) for place in places)


def _trims(steps: Sequence[tuple[Flow, Trim]]) -> tuple[Trim, ...]:
    """A converter often pads or slices one axis at a time."""
    trims: list[Trim] = []
    for trim in (trim for _, trim in steps if not trim.changes_nothing):
        merged = trims[-1].merged(trim) if trims else None
        trims = [*trims[:-1], merged] if merged else [*trims, trim]
    return tuple(trims)

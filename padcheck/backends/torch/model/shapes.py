"""The shapes that ATen's ops give, for input sizes that an exported program has no record of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from math import prod

from padcheck.backends.model import CannotRun, Shape
from padcheck.backends.torch.model.calls import Given, pad_cells
from padcheck.backends.torch.model.graph import flattened
from padcheck.core.text import counted, shape_text

SPLITS = ("split", "split_with_sizes", "chunk")
Rule = Callable[[Given, Sequence[Shape]], Shape]
"""Takes the op's arguments, and its tensors' shapes."""


def _listed(shapes: Sequence[Shape]) -> str:
    return " and ".join(map(shape_text, dict.fromkeys(shapes)))


def broadcast(shapes: Sequence[Shape]) -> Shape:
    axes = [set(each) - {1} for each in zip_longest(*map(reversed, shapes), fillvalue=1)]
    if any(len(lengths) > 1 for lengths in axes):
        raise CannotRun(f"its inputs, {_listed(shapes)}, don't fit together")
    return tuple(max(lengths, default=1) for lengths in reversed(axes))


def _replaced(shape: Shape, axis: int, *lengths: int) -> Shape:
    axis %= len(shape)
    return (*shape[:axis], *lengths, *shape[axis + 1 :])


def _holding(cells: int, lengths: Sequence[int], whole: Shape) -> Shape:
    rest = prod(length for length in lengths if length != -1)
    filled = tuple(cells // rest if length == -1 else length for length in lengths)
    if prod(filled) != cells:
        raise CannotRun(f"its input, {shape_text(whole)}, can't be reshaped to {list(lengths)}")
    return filled


def _view(given: Given, shapes: Sequence[Shape]) -> Shape:
    lengths = given.get("size", given.get("shape", shapes[-1]))
    return _holding(prod(shapes[0]), lengths, shapes[0])


def _flatten(given: Given, shapes: Sequence[Shape]) -> Shape:
    (shape,) = shapes
    start, stop = given.get("start_dim", 0) % len(shape), given.get("end_dim", -1) % len(shape) + 1
    return (*shape[:start], prod(shape[start:stop]), *shape[stop:])


def _unflatten(given: Given, shapes: Sequence[Shape]) -> Shape:
    (shape,) = shapes
    return _replaced(shape, given["dim"], *_holding(shape[given["dim"]], given["sizes"], shape))


def reduced_axes(given: Given, rank: int) -> tuple[int, ...]:
    axes = given.get("dim")
    return tuple(axis % rank for axis in ([axes] if isinstance(axes, int) else axes or range(rank)))


def _squeeze(given: Given, shapes: Sequence[Shape]) -> Shape:
    axes = reduced_axes(given, len(shapes[0]))
    return tuple(n for axis, n in enumerate(shapes[0]) if n != 1 or axis not in axes)


def _inserted(shape: Shape, axis: int, length: int) -> Shape:
    axis %= len(shape) + 1
    return (*shape[:axis], length, *shape[axis:])


def _reduce(given: Given, shapes: Sequence[Shape]) -> Shape:
    if "other" in given:  # max and min also compare two tensors.
        return broadcast(shapes)
    axes = reduced_axes(given, len(shapes[0]))
    if given.get("keepdim"):
        return tuple(1 if axis in axes else n for axis, n in enumerate(shapes[0]))
    return tuple(n for axis, n in enumerate(shapes[0]) if axis not in axes)


def order_of(op: str, given: Given, rank: int) -> tuple[int, ...]:
    """For each axis of a transpose's result, the input's."""
    order = list(range(rank))
    if op == "permute":
        return tuple(axis % rank for axis in given["dims"])
    if op == "movedim":
        order.insert(given["destination"] % rank, order.pop(given["source"]))
    else:
        one, other = (
            given.get("dim0", given.get("axis0", 0)),
            given.get("dim1", given.get("axis1", -1)),
        )
        order[one], order[other] = order[other], order[one]
    return tuple(order)


def span_of(given: Given, length: int) -> range:
    """The cells that a slice or a narrow keeps."""
    if "length" not in given:
        return range(length)[given.get("start") : given.get("end") : given.get("step")]
    if len(span := range(length)[given["start"] :][: given["length"]]) < given["length"]:
        takes = counted(given["length"], "cell")
        raise CannotRun(f"it takes {takes}, and has only {len(span):,} to take")
    return span


def _slice(given: Given, shapes: Sequence[Shape]) -> Shape:
    axis = given.get("dim", 0)
    return _replaced(shapes[0], axis, len(span_of(given, shapes[0][axis])))


def _select(given: Given, shapes: Sequence[Shape]) -> Shape:
    if not -(length := shapes[0][given["dim"]]) <= given["index"] < length:
        raise CannotRun(f"it takes cell {given['index']:,} of an axis that has {length:,}")
    return _replaced(shapes[0], given["dim"])


def _cat(given: Given, shapes: Sequence[Shape]) -> Shape:
    axis, parts = given.get("dim", 0), [shape for shape in shapes if shape != (0,)]
    if len({_replaced(shape, axis) for shape in parts}) > 1:
        raise CannotRun(f"its inputs, {_listed(parts)}, don't fit together")
    return _replaced(parts[0], axis, sum(shape[axis] for shape in parts))


def _stack(given: Given, shapes: Sequence[Shape]) -> Shape:
    if len(set(shapes)) > 1:
        raise CannotRun(f"its inputs, {_listed(shapes)}, don't fit together")
    return _inserted(shapes[0], given.get("dim", 0), len(shapes))


def _expand(given: Given, shapes: Sequence[Shape]) -> Shape:
    wanted = given.get("size", shapes[-1])
    own = (1,) * (len(wanted) - len(shapes[0])) + shapes[0]
    shape = tuple(old if new == -1 else new for old, new in zip(own, wanted, strict=True))
    return _written_over(shape, own)


def _tile(given: Given, shapes: Sequence[Shape]) -> Shape:
    counts = given.get("repeats", given.get("dims"))
    axes = zip_longest(reversed(shapes[0]), reversed(counts), fillvalue=1)
    return tuple(length * times for length, times in axes)[::-1]


def interleaving(given: Given, shape: Shape) -> tuple[Shape, Shape]:
    """A repeat_interleave adds an axis of one cell and repeats that. These are the two shapes."""
    if type(times := given["repeats"]) is not int:
        raise TypeError("each cell has its own count")
    if (axis := given.get("dim")) is None:
        axis, shape = 0, (prod(shape),)
    return _replaced(shape, axis, shape[axis], 1), _replaced(shape, axis, shape[axis], times)


def _repeat_interleave(given: Given, shapes: Sequence[Shape]) -> Shape:
    _, repeated = interleaving(given, shapes[0])
    axis = (given.get("dim") or 0) % (len(repeated) - 1)
    return (*repeated[:axis], repeated[axis] * repeated[axis + 1], *repeated[axis + 2 :])


def _written_over(shape: Shape, *others: Shape) -> Shape:
    if broadcast([shape, *others]) != shape:
        raise CannotRun(f"{_listed(others)} doesn't fit into {shape_text(shape)}")
    return shape


def _product(left: Shape, right: Shape) -> Shape:
    if left[-1] != right[-2]:
        has = f"its input has {counted(left[-1], 'feature')}"
        raise CannotRun(f"{has}, and the matrix that multiplies it is for {right[-2]:,}")
    return (*broadcast([left[:-2], right[:-2]]), *left[-2:-1], right[-1])


def _layer_norm(given: Given, shapes: Sequence[Shape]) -> Shape:
    if shapes[0][-len(normalised := tuple(given["normalized_shape"])) :] != normalised:
        raise CannotRun(
            f"its input, {shape_text(shapes[0])}, doesn't end in {shape_text(normalised)}"
        )
    return shapes[0]


def _pixel_shuffle(given: Given, shapes: Sequence[Shape]) -> Shape:
    (*batch, channels, height, width), by = shapes[0], given["upscale_factor"]
    return (*batch, channels // by**2, height * by, width * by)


def _glu(given: Given, shapes: Sequence[Shape]) -> Shape:
    axis = given.get("dim", -1)
    return _replaced(shapes[0], axis, shapes[0][axis] // 2)


def of_recurrent(given: Given) -> list[Shape]:
    """The sequence, and then the last states."""
    states = [each.known_shape for each in flattened([given["hx"]])]
    features = states[0][-1] * (2 if given["bidirectional"] else 1)
    return [(*given["input"].known_shape[:2], features), *states]


def padded(given: Given, shapes: Sequence[Shape]) -> Shape:
    """For a pad that no case stands for, such as one of the channels."""
    cells = pad_cells(given)
    added = [0] * (len(shapes[0]) - len(cells) // 2)
    added += reversed(
        [before + after for before, after in zip(cells[::2], cells[1::2], strict=True)]
    )
    return tuple(length + more for length, more in zip(shapes[0], added, strict=True))


def parts_of(op: str, given: Given, shape: Shape, count: int) -> list[Shape]:
    """For a split. `count` is how many parts the graph goes on to use."""
    axis = given.get("dim", 0)
    if op == "split_with_sizes" or isinstance(given.get("split_size"), list):
        lengths = given.get("split_sizes", given.get("split_size"))
        if sum(lengths) != shape[axis]:
            splits = counted(sum(lengths), "cell")
            raise CannotRun(f"it splits {splits}, and its axis has {shape[axis]:,}")
    else:
        step = -(-shape[axis] // given["chunks"]) if op == "chunk" else given["split_size"]
        lengths = [min(step, shape[axis] - start) for start in range(0, shape[axis], step)[:count]]
    return [_replaced(shape, axis, length) for length in lengths]


_SPELLINGS: list[tuple[Rule, str]] = [
    (_view, "view reshape _unsafe_view view_as reshape_as"),
    (_flatten, "flatten"),
    (_unflatten, "unflatten"),
    (_squeeze, "squeeze"),
    (lambda given, shapes: _inserted(shapes[0], given["dim"], 1), "unsqueeze"),
    (_reduce, "mean sum amax amin max min argmax argmin var std var_mean linalg_vector_norm"),
    (_slice, "slice narrow"),
    (_select, "select"),
    (_cat, "cat concat concatenate"),
    (_stack, "stack"),
    (_expand, "expand expand_as broadcast_to"),
    (_tile, "repeat tile"),
    (_repeat_interleave, "repeat_interleave"),
    (lambda given, shapes: _written_over(*shapes), "copy"),
    (lambda given, shapes: _product(shapes[0], shapes[1][::-1]), "linear"),
    (lambda given, shapes: _product(*shapes[-2:]), "matmul mm bmm addmm"),
    (lambda given, shapes: (*shapes[0][:-1], shapes[2][-1]), "scaled_dot_product_attention"),
    (_layer_norm, "layer_norm native_layer_norm rms_norm"),
    (_pixel_shuffle, "pixel_shuffle"),
    (_glu, "glu"),
    (lambda given, shapes: (*shapes[1], shapes[0][1]), "embedding"),
    (lambda given, shapes: _replaced(shapes[0], given.get("dim", 0)), "unbind"),
    (
        lambda given, shapes: tuple(given["size"]),
        "zeros ones full empty new_zeros new_ones new_full",
    ),
    (lambda given, shapes: shapes[0], "zeros_like ones_like full_like flip roll cumsum"),
]
RULES = {op: rule for rule, ops in _SPELLINGS for op in ops.split()}

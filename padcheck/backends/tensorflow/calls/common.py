"""What TensorFlow's functions have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Literal

from padcheck.backends.call import Call, Rearrange, require
from padcheck.backends.calls.arguments import is_whole
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Speller
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.tensorflow.adapter import TensorFlow
from padcheck.core.case import Case, Keys
from padcheck.core.layer import Tensors
from padcheck.core.text import counted

RANKS = (1, 2, 3)
V1 = "tf.compat.v1."
INPUT = "input", "value"
"""The names that one argument has in different versions. TF1 often takes both."""

Lengths = Literal["any", "whole", "spatial"]
"""Whether a list has an entry for every axis or for the spatial ones, or may be either, or one."""
Check = Callable[[Any], None]
"""Raises Unsupported for a case that the docs rule out."""
_WORDS = {"SAME": "same", "VALID": "valid"}


def takes(given: Given, name: str) -> bool:
    return name in given.signature.names


def is_left_to_padcheck(given: Given, name: str) -> bool:
    """Keys under the op's name may leave out an argument that has no default."""
    return given.loose and name not in given.written and name not in given.signature.defaults


def one_of(given: Given, *names: str) -> str:
    """The name under which an argument with several is given, or else its first."""
    own = [name for name in names if takes(given, name)]
    used = [name for name in own if given.has(name)]
    if len(used) > 1:
        raise CallProblem(f"is another name for {used[0]}; keep one of them", used[1])
    given.ignore(*own)
    return (used or own)[0]


def read_shared(given: Given) -> None:
    """Checks that nothing is missing, and reads the arguments that never change a result."""
    for name in () if given.loose else given.signature.names:
        if name not in given.written and name not in given.signature.defaults:
            raise CallProblem("missing; add it", name)
    if given.has("name") and not given.loose and not isinstance(given["name"], str):
        raise given.wrong("name", "a string")
    if given.has("use_cudnn_on_gpu"):
        given.flag("use_cudnn_on_gpu")
    given.ignore("name", "use_cudnn_on_gpu")


def layouts(ranks: Sequence[int], channels_last: bool = True) -> list[str]:
    axes = ["DHW"[-rank:] for rank in ranks]
    return [f"N{each}C" if channels_last else f"NC{each}" for each in axes]


def take_layout(given: Given, ranks: Sequence[int]) -> None:
    """Channels are last unless data_format says otherwise."""
    read_shared(given)
    last, first = layouts(ranks), layouts(ranks, channels_last=False)
    formats = {layout: [layout] for layout in (*last, *first)}
    if given.callee.endswith("nn.conv1d"):
        formats |= {"NHWC": last, "NCHW": first}
    if given.signature.defaults.get("data_format") == "CHANNELS_LAST":
        formats = {"CHANNELS_LAST": last, "CHANNELS_FIRST": first}
    given.ignore("data_format")
    given.takes(*(given.word("data_format", formats) if given.has("data_format") else last))


def take_image(given: Given, name: str, batch_is_optional: bool = True) -> None:
    read_shared(given)
    given.takes(*(["NHWC", "HWC"] if batch_is_optional else ["NHWC"]))
    given.input(name)


def without_n_and_c(given: Given, name: str, entries: Sequence[Any], neutral: object) -> list[Any]:
    """`entries` are for N, C and every spatial axis, even where the case's layout has fewer."""
    if len(given.layout) == len(entries):
        return given.spatial(name, entries, neutral)
    is_first = given.layout.startswith("C")
    if [entries[0], entries[1 if is_first else -1]] != [neutral, neutral]:
        raise CallProblem("it acts on N or C, and padcheck's ops leave those alone", name)
    return list(entries[2:] if is_first else entries[1:-1])


def per_axis(given: Given, name: str, lengths: Lengths) -> list[int] | None:
    """A window, stride or dilation. None is 1, wherever the function doesn't need a list."""
    if is_left_to_padcheck(given, name):
        return None
    rank, value = given.rank, given[name]
    if value is None and (lengths != "whole" or name == "dilations"):
        return [1] * rank
    if lengths == "any" or given.loose:
        cells = given.cells(name, 1, rank, rank + 2)
    else:
        cells = given.cells(name, rank + 2 if lengths == "whole" else rank, lone=False)
    if len(cells) == rank + 2:
        return without_n_and_c(given, name, cells, 1)
    return cells * (rank // len(cells))


def pairs_in(given: Given, name: str, axes: int) -> list[list[int]]:
    value = given[name]
    rows = value if isinstance(value, list | tuple) else ()
    if len(rows) != axes or not all(map(_is_pair, rows)):
        each = f"for each of {counted(axes, 'axis', 'axes')}"
        raise given.wrong(name, f"a list with [before, after] {each}, from 0 up")
    return [list(row) for row in rows]


def _is_pair(row: object) -> bool:
    return isinstance(row, list | tuple) and len(row) == 2 and all(is_whole(n, 0) for n in row)


def padding(given: Given, takes_pairs: bool = False) -> str | list[list[int]] | None:
    """A raw op has its numbers apart, in one flat list."""
    if is_left_to_padcheck(given, "padding"):
        return None
    axes = given.rank + 2
    if takes(given, "explicit_paddings"):
        word = given.word("padding", _WORDS | {"EXPLICIT": "explicit"})
        if word == "explicit":
            flat = given.cells("explicit_paddings", 2 * axes, least=0, lone=False)
            pairs = [flat[start : start + 2] for start in range(0, len(flat), 2)]
            return without_n_and_c(given, "explicit_paddings", pairs, [0, 0])
        if given["explicit_paddings"] not in (None, [], ()):
            raise CallProblem("is only for the padding EXPLICIT; remove it", "explicit_paddings")
        return word
    if takes_pairs and isinstance(given["padding"], list | tuple):
        return without_n_and_c(given, "padding", pairs_in(given, "padding", axes), [0, 0])
    return given.word("padding", _WORDS)


def known(keys: Keys) -> Keys:
    """For a step, whose keys mustn't be None."""
    return {key: value for key, value in keys.items() if value is not None}


def as_pasted(
    given: Given, *checks: Check, place: Rearrange | None = None, results: str = "y"
) -> Speller:
    """`checks` are for the first step, and `place` for the weights of the first that has any."""

    def spell(backend: TensorFlow, case: Case, data: Tensors) -> Call:
        for check in checks:
            check(case.chain[0])
        for step in case.chain:
            backend.require_within_limits(step)
        weighted = [step for step in case.chain if step.w_shape]
        if case.is_chain and weighted:
            data = weighted[0].tensors_with(data.x)
        return call_of(given, f"{results} = {source_of(given)}", case, data, place)

    return spell


def without_gradient(op: str) -> Check:
    return lambda case: require(not case.grad, f"the op {op} has no gradient")


def unowned(functions: dict[str, Function]) -> dict[str, Function]:
    return {name: each._replace(owns_name=False) for name, each in functions.items()}


def in_both_versions(functions: dict[str, Function]) -> dict[str, Function]:
    """For functions that TF1 has just as they are. Their names are given without `tf.`."""
    current = {f"tf.{name}": function for name, function in functions.items()}
    return current | unowned({V1 + name: function for name, function in functions.items()})


def raw_ops(functions: dict[str, Function]) -> dict[str, Function]:
    """They take only keywords, and people know most of their names as other frameworks'."""
    return {
        f"tf.raw_ops.{name}": each._replace(
            parameters=each.op and f"*, {each.parameters}, name=None", owns_name=False
        )
        for name, each in functions.items()
    }

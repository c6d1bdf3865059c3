"""What Keras's functions and layers have in common."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from padcheck.backends.call import Call
from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, Speller
from padcheck.backends.calls.source import call_of, source_of
from padcheck.backends.calls.syntax import CallProblem
from padcheck.core.case import Case
from padcheck.core.layer import Tensors
from padcheck.core.layout import is_channels_last

RANKS = (1, 2, 3)
LAYER_KEYWORDS = {
    "name": None,
    "trainable": True,
    "dtype": None,
    "autocast": True,
    "activity_regularizer": None,
    "input_shape": None,
    "input_dim": None,
}
"""Every layer takes these."""
_INERT_ENDINGS = ("_initializer", "_regularizer", "_constraint")
_FORMATS = {"channels_last": "channels_last", "channels_first": "channels_first"}


def layer(op: str, parameters: str, read: Callable[[Given], Meaning], *more: str) -> Function:
    """`parameters` are those before its **kwargs, and `more` are others that those may hold."""
    own = [each.partition("=")[0].strip() for each in parameters.split(",")]
    keywords = [f"{name}={value}" for name, value in LAYER_KEYWORDS.items() if name not in own]

    def read_layer(given: Given) -> Meaning:
        if given["dtype"] not in (None, "float32"):
            raise inexpressible("dtype", "it may compute in another type than float32")
        _leave_out_the_inert(given)
        keys, spell = read(given)

        def spell_in_type(backend: object, case: Case, data: Tensors) -> Call:
            if case.dtype != "float32":
                # A mixed policy computes in the same way, once it has narrowed its weights.
                given.written["dtype"] = case.dtype
            return spell(backend, case, data)

        return Meaning(keys, spell_in_type)

    listed = ", ".join([parameters, "*", *keywords, *more])
    return Function(op, listed, read_layer, is_layer=True)


def _leave_out_the_inert(given: Given) -> None:
    """None of these is passed on: Keras would look their values up, and import what they name."""
    for place, name in enumerate(list(given.written)):
        if name in LAYER_KEYWORDS or name.endswith(_INERT_ENDINGS):
            if place < len(given.invocation.positional):
                given.written[name] = given.signature.defaults[name]
            else:
                del given.written[name]


def layers(function: Function, *names: str) -> dict[str, Function]:
    return {f"keras.layers.{name}": function for name in names}


def nn_function(name: str, function: Function) -> dict[str, Function]:
    return {f"keras.ops.{name}": function, f"keras.ops.nn.{name}": function}


def is_layer(given: Given) -> bool:
    return given.callee.startswith("keras.layers.")


def for_each_axis(value: object, rank: int) -> str:
    """A default, as the layers write it: a number in 1-D, and otherwise a tuple."""
    return str(value if rank == 1 else (value,) * rank)


def take_input(given: Given, *ranks: int, unbatched: bool = False, any_case: bool = True) -> int:
    """Settles the layout by data_format, whose default is channels_last."""
    stated = given.has("data_format")
    last = not stated or given.word("data_format", _FORMATS, any_case) == "channels_last"
    given.ignore("data_format")
    axes = [f"{each}C" if last else f"C{each}" for each in ["DHW"[-rank:] for rank in ranks]]
    rank = given.takes(*[f"N{each}" for each in axes], *(axes if unbatched else ()))
    if stated and "C" in given.layout and is_channels_last(given.layout) != last:
        raise CallProblem(f"layout is {given.layout}; remove one of them", "data_format")
    if not is_layer(given):
        given.input(given.signature.positional[0])
    return rank


def padding_word(given: Given, *more: str) -> str:
    return given.word("padding", {word: word for word in ("valid", "same", *more)}, any_case=True)


def statement(given: Given) -> str:
    return f"y = {source_of(given)}" + (f"({given.x})" if is_layer(given) else "")


def as_pasted(given: Given, check: Callable[[Any, Any], None] | None = None) -> Speller:
    """`check` takes the backend and the case, and raises Unsupported for what the docs rule out."""

    def spell(backend: object, case: Case, data: Tensors) -> Call:
        if check:
            check(backend, case)
        return call_of(given, statement(given), case, data)

    return spell

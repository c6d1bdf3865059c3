"""Keras's two data formats."""

from __future__ import annotations

from padcheck.backends.call import Call, Form, arguments
from padcheck.core.case import Case
from padcheck.core.layer import Tensors


def form_of(case: Case) -> Form:
    """The case's own. One with no axis of channels takes no side, and gets Keras's default."""
    return Form(channels_last=case.channels_last or "C" not in case.layout)


def data_format(case: Case) -> str:
    return '"channels_last"' if form_of(case).channels_last else '"channels_first"'


def plain_layer(name: str, case: Case, data: Tensors, **options: object) -> Call:
    """A layer without weights."""
    call = arguments(**options, data_format=data_format(case))
    return Call.of(f"y = keras.layers.{name}{case.rank}D({call})(x)", data, form_of(case))


def row_layer(name: str, case: Case, data: Tensors, argument: object) -> Call:
    """A 1-D layer that has no data_format."""
    call = Call.of(f"y = keras.layers.{name}({argument})(x)", data, Form(channels_last=True))
    if not form_of(case).channels_last:
        call.remark = f"{name} has no channels_first, so it is given the input as NWC."
    return call

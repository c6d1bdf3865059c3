"""What every one of tf.layers takes, and how it is applied."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from padcheck.backends.call import Call
from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Function, Meaning, Speller
from padcheck.backends.calls.syntax import CallProblem
from padcheck.backends.tfjs.calls.common import Check, call_of, input_source, layouts_of
from padcheck.backends.tfjs.calls.javascript import call_source, take_defaults
from padcheck.core.case import Case
from padcheck.core.layer import Tensors

if TYPE_CHECKING:
    from padcheck.backends.tfjs.runtime import TfjsRuntime

_FOR_MODELS = ("inputShape", "batchInputShape", "batchSize", "name", "trainable")
_FOR_TRAINING = ("Initializer", "Constraint", "Regularizer")
_TYPES = ("dtype", "inputDType")
DATA_FORMAT = "dataFormat='channelsLast'"


def training_parameters(*weights: str) -> str:
    return ", ".join(f"{name}{kind}=None" for name in weights for kind in _FOR_TRAINING)


def layer(op: str, parameters: str, read: Callable[[Given], Meaning]) -> Function:
    def read_layer(given: Given) -> Meaning:
        take_defaults(given, *given.signature.names)
        given.ignore(*filter(_leaves_the_result, given.signature.names))
        if given.has("weights"):
            raise CallProblem("remove it, and give any values as the case's weights", "weights")
        if given.has("activityRegularizer"):
            refused = "TF.js refuses to apply a layer that has one; remove it"
            raise CallProblem(refused, "activityRegularizer")
        for name in _TYPES:
            if given[name] not in (None, "float32"):
                raise inexpressible(name, "it takes another type than float32")
        return read(given)

    shared = [f"{name}=None" for name in (*_FOR_MODELS, *_TYPES, "weights")]
    return Function(op, ", ".join(filter(None, ["*", parameters, *shared])), read_layer, True)


def _leaves_the_result(name: str) -> bool:
    return name in _FOR_MODELS or name.endswith(_FOR_TRAINING)


def take_layer_input(given: Given, rank: int) -> None:
    last, first = layouts_of(rank)
    named = "dataFormat" in given.signature.names
    formats = {"channelsLast": last, "channelsFirst": first}
    given.takes(given.word("dataFormat", formats) if named else last)


def construction(given: Given, **more: Any) -> str:
    """Without what only matters to a model or to training, which could fail for its own sake."""
    kept = {name: value for name, value in given.written.items() if not _leaves_the_result(name)}
    return call_source(given, kept | more)


def as_applied(given: Given, check: Check | None = None, suffix: str = "") -> Speller:
    """For a layer without weights. `suffix` puts back any axes that it drops."""

    def spell(backend: TfjsRuntime, case: Case, data: Tensors) -> Call:
        if check:
            check(backend, case)
        result = f"{construction(given)}.apply({input_source(given)}){suffix}"
        return call_of(given, result, case, data)

    return spell

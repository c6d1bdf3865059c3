"""JAX's named constants, and the arguments that many of its functions take."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf, nan
from typing import Any

from padcheck.backends.call import Call, Rearrange, require_covered
from padcheck.backends.calls import arrays
from padcheck.backends.calls.arguments import inexpressible
from padcheck.backends.calls.given import Given
from padcheck.backends.calls.reader import Speller
from padcheck.core.case import Case
from padcheck.core.layer import Tensors

PAD_WORDS = {"VALID": "valid", "SAME": "same", "SAME_LOWER": "same_lower"}
_FULL_PRECISION = (None, "highest", "float32")
_LESS_PRECISION = ("default", "fastest", "high", "bfloat16", "bfloat16_3x", "tensorfloat32")


@dataclass(frozen=True)
class Reducer:
    """A function that reduce_window takes, for which no string may stand."""

    name: str

    def __repr__(self) -> str:
        return self.name


_REDUCERS = "lax.max lax.add lax.min lax.mul jnp.maximum jnp.add jnp.minimum jnp.multiply"
_METHODS = ("nearest", "linear", "lanczos3", "lanczos5", "cubic", "cubic-pytorch", "area")
CONSTANTS = {
    "jnp.inf": inf,
    "jnp.nan": nan,
    **{f"jnp.{name}": name for name in ("float16", "bfloat16", "float32", "float64")},
    **{f"lax.Precision.{name.upper()}": name for name in ("default", "high", "highest")},
    **{f"jax.image.ResizeMethod.{name.upper().replace('-', '_')}": name for name in _METHODS},
    **{name: Reducer(name) for name in _REDUCERS.split()},
}


def optional_cells(given: Given, name: str, length: int) -> list[int]:
    """None stands for ones."""
    if name not in given.signature.names or given[name] is None:
        return [1] * length
    return given.cells(name, length, lone=given.loose)


def _asks_for_full_precision(given: Given) -> bool:
    if given.has("preferred_element_type") and given["preferred_element_type"] != "float32":
        raise inexpressible("preferred_element_type", "it computes in another type than float32")
    value = given["precision"] if given.has("precision") else None
    both = value if isinstance(value, list | tuple) and len(value) == 2 else [value]
    if not all(each in _FULL_PRECISION + _LESS_PRECISION for each in both):
        raise given.wrong("precision", "a lax.Precision, or its name in lower case")
    return all(each in _FULL_PRECISION for each in both)


def as_pasted(
    given: Given, place: Rearrange | None = None, check: Callable[[Any], None] | None = None
) -> Speller:
    is_full = _asks_for_full_precision(given)
    spell_function = arrays.as_pasted(given, place, check)

    def spell(backend: Any, case: Case, data: Tensors) -> Call:
        # A CPU computes in float32 whatever precision is asked for.
        on_cpu = backend.env["JAX_PLATFORMS"] == "cpu"
        require_covered(is_full or on_cpu, "on a GPU this precision is less than float32")
        return spell_function(backend, case, data)

    return spell

"""The case that stands for one of a model's layers."""

from __future__ import annotations

from padcheck.backends.model import ModelLayer, Unreadable, case_of, steps_of
from padcheck.core.case import Case, Keys
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.reduce import reduced
from padcheck.formats.cases.load import case_from_keys
from padcheck.ops.chain.case import WHOLE_CASE_KEYS


def file_keys_of(layer: ModelLayer, whole: bool) -> Keys:
    """What a case file says of the layer, and of the one that is fused with it, if there is one."""
    parts = [layer.before, layer] if layer.before else [layer]
    keys = layer.keys
    if layer.before:
        first = _of_the_whole_case(layer.before.keys)
        keys = first | {"steps": [_of_one_step(part.keys) for part in parts]}
    keys = keys if whole else reduced(keys)
    if not layer.before:
        return _of_the_whole_case(keys) | _as_called(layer, keys)
    steps = [_as_called(part, step) for part, step in zip(parts, steps_of(keys), strict=True)]
    return keys | {"steps": steps}


def case_from(keys: Keys) -> Case:
    """A call is read as it is from a file, so that the cases of --out are the same again."""
    if not any("call" in each for each in (keys, *keys.get("steps", ()))):
        return case_of(keys)
    try:
        return case_from_keys(keys)
    except BadInput as failure:
        problem = failure.problems[0].split(": ", 1)[-1].split("; ")[0]
        raise Unreadable(f"it makes no valid case ({problem})") from None


def _as_called(layer: ModelLayer, keys: Keys) -> Keys:
    if layer.call is None:
        return _of_one_step(keys)
    call = layer.call(keys)
    return {"call": call.text, **call.beside}


def _of_the_whole_case(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if key in WHOLE_CASE_KEYS}


def _of_one_step(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if key not in WHOLE_CASE_KEYS}

"""The case that stands for one of a model's layers."""

from __future__ import annotations

import json
from typing import NamedTuple

from padcheck.backends.model import ModelLayer, Unreadable, case_of, steps_of
from padcheck.core.case import WHOLE_CASE_KEYS, Case, Keys
from padcheck.core.errors import BadInput
from padcheck.drivers.audit.reduce import reduced
from padcheck.formats.cases.load import case_from_keys


class Form(NamedTuple):
    """How much of a layer its case keeps."""

    whole: bool = False
    """All of its channels and images."""
    fused: bool = True
    """The layer before it, which a runtime may fuse with it."""
    typed: bool = True
    """Its type, in place of float32."""
    as_called: bool = True
    """The model's own call, in place of padcheck's spelling."""


class Cases:
    """Layers that are written alike get the very same case, which is built once."""

    def __init__(self) -> None:
        self._by_layer: dict[tuple[int, Form], tuple[ModelLayer, Case]] = {}
        self._by_keys: dict[str, Case] = {}
        self._distinct: dict[str, Case] = {}

    def of(self, layer: ModelLayer, form: Form) -> Case:
        """Raises Unreadable."""
        if (id(layer), form) not in self._by_layer:
            keys = file_keys_of(_in_form(layer, form), form.whole)
            if (spelling := json.dumps(keys)) not in self._by_keys:
                case = case_from(keys)
                identity = repr((case.meaning(), [c.text for c in case.calls_by_step.values()]))
                self._by_keys[spelling] = self._distinct.setdefault(identity, case)
            # The layer is kept too, or another could be given its id.
            self._by_layer[id(layer), form] = layer, self._by_keys[spelling]
        return self._by_layer[id(layer), form][1]

    def if_any(self, layer: ModelLayer, form: Form) -> Case | None:
        try:
            return self.of(layer, form)
        except Unreadable:
            return None


def is_reduced(layer: ModelLayer) -> bool:
    return reduced(layer.keys) != layer.keys


def _in_form(layer: ModelLayer, form: Form) -> ModelLayer:
    """A chain runs only in float32."""
    before = layer.before if form.fused else None
    before = before and _in_form(before, form._replace(fused=False, typed=False))
    keys = {k: v for k, v in layer.keys.items() if form.typed or k not in ("dtype", "quant")}
    return layer._replace(keys=keys, before=before, call=layer.call if form.as_called else None)


def file_keys_of(layer: ModelLayer, whole: bool) -> Keys:
    """What a case file says of the layer, and of the one that is fused with it, if there is one."""
    if not layer.before:
        keys = layer.keys if whole else reduced(layer.keys)
        return _of_the_whole_case(keys) | _as_called(layer, keys)
    parts = [layer.before, layer]
    if any("steps" in part.keys for part in parts):
        raise Unreadable("a chain's step can't be several steps")
    keys = _of_the_whole_case(layer.before.keys) | {"steps": [_of_one_step(p.keys) for p in parts]}
    keys = keys if whole else reduced(keys)
    steps = [_as_called(part, step) for part, step in zip(parts, steps_of(keys), strict=True)]
    return keys | {"steps": steps}


def case_from(keys: Keys) -> Case:
    """A call is read as it is from a file, so that the cases of --out are the same again."""
    if not any("call" in each for each in (keys, *keys.get("steps", ()))):
        return case_of(keys)
    try:
        return case_from_keys(keys)
    except BadInput as failure:
        problem = failure.problems[0].removeprefix("case: ").removeprefix("call: ")
        raise Unreadable(problem.split("; ")[0]) from None


def _as_called(layer: ModelLayer, keys: Keys) -> Keys:
    if layer.call is None:
        return _of_one_step(keys)
    call = layer.call(keys)
    return {"call": call.text, **call.beside}


def _of_the_whole_case(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if key in WHOLE_CASE_KEYS}


def _of_one_step(keys: Keys) -> Keys:
    return {key: value for key, value in keys.items() if key not in WHOLE_CASE_KEYS}

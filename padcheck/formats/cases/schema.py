"""The JSON Schema of a case file, for editors. It describes the keys under their own names."""

from __future__ import annotations

from typing import Any

from pydantic.json_schema import models_json_schema

from padcheck.core.case import WHOLE_CASE_KEYS, Case
from padcheck.formats.cases.load import FORMAT
from padcheck.formats.cases.spellings import EVERY_CASE
from padcheck.formats.cases.translated import OF_THE_WEIGHTS
from padcheck.ops.chain.case import MOST_STEPS, ChainCase
from padcheck.ops.registry import CASES

_CALL = {"$ref": "#/$defs/Call"}
_CALL_TEXT = {"type": "string", "description": "In place of op: one call of a framework's."}


def _call_definition(definitions: dict[str, Any]) -> dict[str, Any]:
    beside = {*Case.model_fields, *OF_THE_WEIGHTS} - {"op"}
    properties: dict[str, Any] = {"call": _CALL_TEXT, "format": {"const": FORMAT}}
    for op in CASES.values():
        described = definitions[op.__name__]["properties"]
        properties = {key: described[key] for key in described if key in beside} | properties
    return {"type": "object", "properties": properties, "additionalProperties": False}


def case_file_schema() -> dict[str, Any]:
    _, schema = models_json_schema([(op, "validation") for op in EVERY_CASE.values()])
    definitions = schema["$defs"]
    definitions[ChainCase.__name__]["properties"]["steps"] |= {
        "minItems": 1,
        "maxItems": MOST_STEPS,
        "items": {"$ref": "#/$defs/Step"},
    }
    definitions["Call"] = _call_definition(definitions)
    definitions["Step"] = {
        "anyOf": [*[{"$ref": f"#/$defs/{op.__name__}"} for op in CASES.values()], _CALL],
        "propertyNames": {"not": {"enum": sorted({*WHOLE_CASE_KEYS, "format"})}},
    }
    by_key: dict[str, list[Any]] = {"call": [_CALL_TEXT]}
    for op in EVERY_CASE.values():
        definition = definitions[op.__name__]
        for key, described in definition["properties"].items():
            if described.get("default", 0) is None:
                del described["default"]
            if described not in by_key.setdefault(key, []):
                by_key[key].append(described)
        # `defaults` may supply any key, so only a file with a single case can require them.
        required = definition["required"] if op.is_chain else ["op", *definition["required"]]
        definition["required"] = []
        definition["properties"]["format"] = {"const": FORMAT}
        definitions[f"Whole{op.__name__}"] = {
            "$ref": f"#/$defs/{op.__name__}",
            "required": required,
        }
    any_keys = {
        "type": "object",
        "properties": {key: {"anyOf": forms} for key, forms in by_key.items()},
        "additionalProperties": False,
    }
    listed = {"anyOf": [*[{"$ref": f"#/$defs/{op.__name__}"} for op in EVERY_CASE.values()], _CALL]}
    whole = [{"$ref": f"#/$defs/Whole{op.__name__}"} for op in EVERY_CASE.values()]
    many = {
        "type": "object",
        "properties": {
            "format": {"const": FORMAT},
            "defaults": any_keys,
            "cases": {"type": "array", "minItems": 1, "items": listed},
        },
        "required": ["cases"],
        "additionalProperties": False,
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "padcheck case file",
        "anyOf": [many, *whole, _CALL | {"required": ["call", "shape"]}],
        "$defs": definitions,
    }

"""The JSON Schema of a case file, for editors. It describes the keys under their own names."""

from __future__ import annotations

from typing import Any

from pydantic.json_schema import models_json_schema

from padcheck.formats.cases.load import FORMAT
from padcheck.formats.cases.spellings import EVERY_CASE
from padcheck.ops.chain.case import MOST_STEPS, WHOLE_CASE_KEYS, ChainCase
from padcheck.ops.registry import CASES


def case_file_schema() -> dict[str, Any]:
    _, schema = models_json_schema([(op, "validation") for op in EVERY_CASE.values()])
    definitions = schema["$defs"]
    definitions[ChainCase.__name__]["properties"]["steps"] |= {
        "minItems": 1,
        "maxItems": MOST_STEPS,
        "items": {"$ref": "#/$defs/Step"},
    }
    definitions["Step"] = {
        "anyOf": [{"$ref": f"#/$defs/{op.__name__}"} for op in CASES.values()],
        "propertyNames": {"not": {"enum": sorted({*WHOLE_CASE_KEYS, "format"})}},
    }
    by_key: dict[str, list[Any]] = {}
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
    listed = {"anyOf": [{"$ref": f"#/$defs/{op.__name__}"} for op in EVERY_CASE.values()]}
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
        "anyOf": [many, *[{"$ref": f"#/$defs/Whole{op.__name__}"} for op in EVERY_CASE.values()]],
        "$defs": definitions,
    }

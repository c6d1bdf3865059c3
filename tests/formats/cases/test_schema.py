import json

import jsonschema
import yaml
from helpers import CASES, padcheck

CLEAN = "op: max_pool\nshape: [4]\nfilter: 2\nstride: 2\npad: same\ninput: [0.001, 2, 3, 4]\n"
POOL = "op: max_pool\nshape: [4]\nfilter: 2\n"
CONV = "op: conv\nshape: [1, 4, 5]\nlayout: NCW\nfilter: 2\n"


def test_the_schema_takes_the_shipped_cases_and_refuses_mistakes():
    validator = jsonschema.Draft202012Validator(json.loads(padcheck("schema").stdout))
    for path in CASES.rglob("*.yaml"):
        validator.validate(yaml.safe_load(path.read_text()))
    assert validator.is_valid(yaml.safe_load(CLEAN))
    for mistake in (CONV + "strde: 2", CONV + "stride: 0", CONV + "ceil: true", POOL):
        assert not validator.is_valid(yaml.safe_load(mistake))

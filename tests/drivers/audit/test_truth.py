"""An audit's verdict is that of running the file itself."""

import numpy as np
import pytest
from helpers import needs, write
from random_onnx import RandomModel

from padcheck.backends.call import Call
from padcheck.backends.registry import select
from padcheck.core.layer import Tensors
from padcheck.drivers.audit.audit import audit_on, read_audit
from padcheck.drivers.audit.cases import Form
from padcheck.drivers.run import run_on_team
from padcheck.engine.workers.session import no_tick
from padcheck.engine.workers.team import team_of
from padcheck.formats.cases.load import load_cases
from padcheck.formats.cases.write import cases_yaml

pytestmark = pytest.mark.heavy


def real_run(session, content, x):
    code = (
        f"model, inputs = content.tobytes(), {{'x': x}}\n{session.backend.runner}\ny = outputs[0]"
    )
    return next(session.call([Call(code, {"content": np.frombuffer(content, np.uint8), "x": x})]))


def verdict_of_the_file(model, audit, session):
    """With the file's own data, weights and channels. The reference says what is right."""
    outcome = real_run(session, model.proto.SerializeToString(), model.x)
    if outcome.status != "output":
        return outcome.status
    right = model.x.astype(float)
    for merged in audit.plan.merged:
        case = audit.plan.cases.of(merged.layers[0], Form(whole=True, fused=False, typed=False))
        answer = case.answer(Tensors(right, *([model.w, model.bias] if case.w_shape else [])))
        right = np.where(answer.undefined, np.nan, answer.values)
    if outcome.shape != right.shape:
        return "shape"
    right = model.finished(right)
    is_close = (abs(outcome.values - right) <= model.allowed(right)) | np.isnan(right)
    return "ok" if is_close.all() else "value"


def worst(results):
    return next((each.verdict for each in reversed(results) if each.verdict != "ok"), "ok")


@pytest.fixture(scope="module")
def runtime():
    needs("onnxruntime")
    selection = select(["onnxruntime"])
    with team_of(selection.backends, 1, 60) as team:
        yield team, selection


def audited(runtime, path, *shapes):
    """The cases that --out writes must give the same verdicts again."""
    team, selection = runtime
    audit = read_audit(path, shapes)
    run = audit_on(team, audit, selection, no_tick, require_all=False)
    written = write(path.with_suffix(".yaml"), cases_yaml([each.case for each in run.cases]))
    again = run_on_team(load_cases([written]), team, no_tick, close=False)
    first, second = (
        [(r.verdict, r.cause, r.output and r.output.flat()) for e in cases for r in e.results]
        for cases in (run.cases, again)
    )
    assert repr(first) == repr(second)
    return audit, run


def test_random_models_get_the_verdict_of_a_real_run(runtime, tmp_path):
    verdicts = []
    for model in map(RandomModel, range(40)):
        audit, run = audited(runtime, model.saved(tmp_path), "x".join(map(str, model.shape)))
        assert run.unread == [], model.seed
        verdicts.append(worst([each.results[0] for each in run.cases]))
        assert verdicts[-1] == verdict_of_the_file(model, audit, runtime[0].sessions[0]), model.seed
    assert {"ok", "value", "shape"} <= set(verdicts)

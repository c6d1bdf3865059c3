"""Opens a model for an audit or a diff: a file, FILE.py:NAME, or a live object."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from padcheck.backends.call import Call
from padcheck.backends.live_models import ModelHost, question, read_live, reply_in
from padcheck.backends.model import Model
from padcheck.backends.model_files import load_model
from padcheck.backends.registry import function_from
from padcheck.core.errors import BadInput
from padcheck.core.outcome import Outcome
from padcheck.engine.workers.session import DEFAULT_TIMEOUT, Session
from padcheck.engine.workers.worker import START_TIMEOUT, CannotStart

_IN_PYTHON = re.compile(r"(.*\.py)(:[^/]*)?", re.DOTALL)
_PACKAGE = re.escape(str(Path(__file__).parents[1]))
_OWN_FRAME = re.compile(rf'^  File "({_PACKAGE}/|<frozen ).*\n(    .*\n)*', re.MULTILINE)
_WHAT_IS_TAKEN = "name a torch or Keras model, or a class or function that makes one"


class NotAModel(BadInput):
    """The name is that of a function that needs arguments, as one of an array does."""


def _written(spec: object) -> str | None:
    return str(os.fspath(spec)) if isinstance(spec, str | os.PathLike) else None


def model_name(spec: object) -> str:
    """What messages call it."""
    return _written(spec) or str(getattr(spec, "__name__", type(spec).__name__))


def model_file(spec: object) -> Path | None:
    """The file that holds it, or its code."""
    if (written := _written(spec)) is None:
        return None
    return (
        Path(found[1]).expanduser() if (found := _IN_PYTHON.fullmatch(written)) else Path(written)
    )


@contextmanager
def opened_model(spec: object, timeout: float = DEFAULT_TIMEOUT) -> Iterator[Model]:
    """The model's `layers` may be asked for until the block ends. Raises BadInput."""
    written, name = _written(spec), model_name(spec)
    if written is not None and not _IN_PYTHON.fullmatch(written):
        yield load_model(Path(written))
        return
    host = _host_in(name) if written else ModelHost.of(name, spec)
    with Session(host, timeout) as session:
        with session.waiting(max(timeout, START_TIMEOUT)):  # It imports the framework.
            found = _reply(name, session, host.opening)
        _require_a_model(name, found)
        yield read_live(found["base"], lambda request: _reply(name, session, question(request)))


def _host_in(spec: str) -> ModelHost:
    if not spec.rpartition(":")[2].isidentifier():
        raise BadInput(f"{spec}: write a model in a Python file as FILE.py:NAME")
    return ModelHost.in_file(function_from(spec))


def _reply(name: str, session: Session, call: Call) -> Any:
    try:
        (outcome,) = session.call([call])
    except CannotStart as failure:
        raise BadInput(f"{name} can't be loaded: {failure}") from None
    if outcome.values is None:
        raise BadInput(f"{name} {_failure(outcome)}")
    return reply_in(outcome.values)


def _failure(outcome: Outcome) -> str:
    if outcome.status == "timeout":
        return f"gave {outcome.message}; --timeout allows longer"
    if outcome.status == "crash":
        return f"crashed: {outcome.message}"
    traceback = _OWN_FRAME.sub("", outcome.traceback)
    has_frames = "  File " in traceback
    return f"failed: {outcome.message}" + (f"\n{traceback}" if has_frames else "")


def _require_a_model(name: str, found: Mapping[str, Any]) -> None:
    if needs := ", ".join(found.get("needs", ())):
        kind = BadInput if found["is_a_class"] else NotAModel
        raise kind(f"{name} needs arguments ({needs}); {_WHAT_IS_TAKEN} without any")
    if not found["base"]:
        verb = "returns" if found["made"] else "is"
        raise BadInput(f"{name} {verb} a value of type {found['type']}; {_WHAT_IS_TAKEN}")

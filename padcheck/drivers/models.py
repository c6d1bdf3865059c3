"""Opens a model for an audit or a diff."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from padcheck.backends.model import Model
from padcheck.backends.model_files import load_model
from padcheck.engine.workers.session import DEFAULT_TIMEOUT


@contextmanager
def opened_model(spec: str | Path, timeout: float = DEFAULT_TIMEOUT) -> Iterator[Model]:
    """The model's `layers` may be asked for until the block ends. Raises BadInput."""
    yield load_model(Path(spec))

import gc
import os
import sys

# Before NumPy loads. Its idle BLAS threads spin, which doubles what starting a worker costs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from helpers import KERNELS, ROOT, SHIPPED, Running, is_heavy, may_start, needs
from hypothesis import settings
from switching import KeptWorkers, session_for

from padcheck.backends.backend import NO_TELEMETRY
from padcheck.backends.registry import backend_from, select
from padcheck.drivers.run import run_cases
from padcheck.engine.workers.session import Session

os.environ.update(NO_TELEMETRY)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")

IMPORTING_ONNX = {
    ROOT / "tests/backends/onnx/test_model.py",
    ROOT / "tests/ops/test_onnx_node_tests.py",
}


def pytest_ignore_collect(collection_path, config):
    """These files are heavy throughout, and merely collecting them imports onnx."""
    if config.option.markexpr == "not heavy" and collection_path in IMPORTING_ONNX:
        return True
    return None


def pytest_itemcollected(item):
    """A test is heavy without saying so if its `backend` parameter names a heavy backend."""
    if hasattr(item, "callspec") and is_heavy(item.callspec.params.get("backend")):
        item.add_marker(pytest.mark.heavy)


def pytest_collection_finish():
    # What is loaded by now stays, and every full garbage collection would walk it again.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    Running.heavy = item.get_closest_marker("heavy") is not None


@pytest.fixture(scope="session", autouse=True)
def no_unmarked_start():
    """Catches the test that forgot `needs` as well as its mark."""
    start = Session.start

    def checked(session):
        may_start(session.backend.name)
        return start(session)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Session, "start", checked)
        yield


@pytest.fixture(autouse=True)
def no_unmarked_import():
    """Model files are read in this process, where no session starts. Only a first import shows."""
    allowed = Running.heavy or "onnx" in sys.modules
    yield
    if not allowed and "onnx" in sys.modules:
        pytest.fail("this test imports onnx, so mark it with @pytest.mark.heavy")


@pytest.fixture(scope="session")
def shipped():
    """shipped(backend) maps each shipped case's name to its live result. A backend runs once."""
    results = {}

    def on(backend):
        needs(backend)
        if backend not in results:
            run = run_cases(list(SHIPPED.values()), select([backend]))
            assert run.problems == []
            results[backend] = {each.case.name: each.results[0] for each in run.cases}
        return results[backend]

    return on


@pytest.fixture(scope="module")
def session_of():
    """session_of(backend) is a session that the file's tests share."""
    sessions = {}

    def of(backend):
        needs(backend)
        return sessions.setdefault(backend, Session(backend_from(backend)))

    yield of
    for each in sessions.values():
        each.close()


@pytest.fixture(scope="session")
def any_kernel():
    """A session for whichever function of kernels.py its backend's `function` is set to."""
    with session_for(KERNELS, "right") as session:
        yield session


@pytest.fixture(scope="session")
def idle_workers():
    kept = KeptWorkers()
    yield kept
    kept.end()


@pytest.fixture
def kept_workers(idle_workers, monkeypatch):
    """Reuses the workers of kernels.py. Only for kernels that keep no state, and always answer."""
    idle_workers.serve_sessions(monkeypatch)

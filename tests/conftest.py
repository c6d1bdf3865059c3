import os

import pytest
from helpers import CASES, needs
from hypothesis import settings

from padcheck.backends.backend import NO_TELEMETRY
from padcheck.backends.registry import select
from padcheck.drivers.run import run_cases
from padcheck.formats.cases.load import load_cases

os.environ.update(NO_TELEMETRY)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shipped():
    """shipped(backend) maps each shipped case's name to its live result. A backend runs once."""
    cases, results = load_cases([CASES]), {}

    def on(backend):
        needs(backend)
        if backend not in results:
            run = run_cases(cases, select([backend]))
            assert run.problems == []
            results[backend] = {each.case.name: each.results[0] for each in run.cases}
        return results[backend]

    return on

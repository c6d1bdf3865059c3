import pytest


@pytest.fixture
def session(session_of, request):
    """Of the route that the file names as ROUTE. Measuring a fault would take many conversions."""
    with session_of(request.module.ROUTE).without_measuring():
        yield session_of(request.module.ROUTE)

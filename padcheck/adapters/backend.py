"""The base classes of a plug-in."""

from padcheck.backends.backend import Backend, Launch, Listing
from padcheck.backends.python.backend import PythonBackend
from padcheck.core.diagnosis import Claim

__all__ = ["Backend", "Claim", "Launch", "Listing", "PythonBackend"]

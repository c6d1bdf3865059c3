"""The base classes of a plug-in."""

from padcheck.backends.backend import Backend, Claim, Launch, Listing
from padcheck.backends.python.backend import PythonBackend

__all__ = ["Backend", "Claim", "Launch", "Listing", "PythonBackend"]

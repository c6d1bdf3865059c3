"""What the converters that lower a torch.export program share."""

from __future__ import annotations

LISTING_OPS_ONCE = """
import contextlib, functools
with contextlib.suppress(ImportError, AttributeError):
    import torch._export.utils as export_utils
    export_utils._materialize_cpp_cia_ops = functools.cache(export_utils._materialize_cpp_cia_ops)
"""
"""For workers. Otherwise each conversion loads the same ops from C++ hundreds of times."""

FIXED_AXIS = r"You marked .* to be a constant"
"""Why torch.export refuses a dynamic axis. Its first line says only "Constraints violated"."""

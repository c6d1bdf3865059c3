"""The frameworks whose live models padcheck reads. Of those that fit a model, the first does."""

from __future__ import annotations

from padcheck.backends.live.framework import LiveFramework

LIVE_FRAMEWORKS: list[LiveFramework] = []

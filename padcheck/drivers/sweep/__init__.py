"""Sweeps: every small geometry, with thousands of failures reduced to a few findings."""

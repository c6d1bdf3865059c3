"""Auditing a model: its layers become cases, which run on each backend."""

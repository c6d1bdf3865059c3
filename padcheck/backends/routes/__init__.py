"""Backends that put a converter between a framework and a runtime."""

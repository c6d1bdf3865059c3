"""Comparing two models, layer by layer."""

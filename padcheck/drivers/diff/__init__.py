"""Comparing a model with its port, or one call or function with another."""

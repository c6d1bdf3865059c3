"""Slices, gathers and arithmetic: the ops that ports add to native calls."""

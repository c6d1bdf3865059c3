"""Comparing two calls or functions, by running both on one image."""

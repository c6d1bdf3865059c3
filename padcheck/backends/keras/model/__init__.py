"""Reads Keras models as data: the config in a file, or one that a worker makes of a live model."""

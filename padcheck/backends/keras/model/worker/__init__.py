"""The side of a live Keras model that runs in its worker. Only that may import this."""

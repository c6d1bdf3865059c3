"""OpenCV: its image functions, and its dnn module."""

"""Pillow's filters, by a case's method. They serve both spelling and reading."""

FILTERS = {
    "nearest": "NEAREST",
    "linear": "BILINEAR",
    "cubic": "BICUBIC",
    "lanczos3": "LANCZOS",
    "hamming": "HAMMING",
    "box": "BOX",
}
NUMBERS = {
    "NEAREST": 0,
    "LANCZOS": 1,
    "BILINEAR": 2,
    "BICUBIC": 3,
    "BOX": 4,
    "HAMMING": 5,
    "MKS2013": 6,
    "MKS2021": 7,
}

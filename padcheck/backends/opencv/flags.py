"""OpenCV's flags, by what they mean in a case. They serve both spelling and reading."""

INTERPOLATIONS = {
    "nearest": {"asymmetric": "INTER_NEAREST", "half_pixel": "INTER_NEAREST_EXACT"},
    "linear": {"half_pixel": "INTER_LINEAR"},
    "cubic": {"half_pixel": "INTER_CUBIC"},
    "area": {"half_pixel": "INTER_AREA"},
    "lanczos4": {"half_pixel": "INTER_LANCZOS4"},
}
"""By method, and then by coordinates."""
BORDERS = {
    "constant": "BORDER_CONSTANT",
    "reflect": "BORDER_REFLECT_101",
    "symmetric": "BORDER_REFLECT",
    "edge": "BORDER_REPLICATE",
    "wrap": "BORDER_WRAP",
}
NUMBERS = {
    "INTER_NEAREST": 0,
    "INTER_LINEAR": 1,
    "INTER_CUBIC": 2,
    "INTER_AREA": 3,
    "INTER_LANCZOS4": 4,
    "INTER_LINEAR_EXACT": 5,
    "INTER_NEAREST_EXACT": 6,
    "BORDER_CONSTANT": 0,
    "BORDER_REPLICATE": 1,
    "BORDER_REFLECT": 2,
    "BORDER_WRAP": 3,
    "BORDER_REFLECT_101": 4,
    "BORDER_REFLECT101": 4,
    "BORDER_DEFAULT": 4,
    "BORDER_TRANSPARENT": 5,
    "BORDER_ISOLATED": 16,
    "CV_8U": 0,
    "CV_8S": 1,
    "CV_16U": 2,
    "CV_16S": 3,
    "CV_32S": 4,
    "CV_32F": 5,
    "CV_64F": 6,
}

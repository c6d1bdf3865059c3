"""The paths that plug-ins import from. The code lives in padcheck.backends."""

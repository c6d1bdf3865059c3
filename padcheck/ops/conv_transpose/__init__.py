"""conv_transpose."""

"""crop_and_resize."""

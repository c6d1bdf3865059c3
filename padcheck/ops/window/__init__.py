"""What convolutions and pools share: a window that slides over padded axes."""

"""Reads PyTorch's models, exported or live, as graphs of ATen's ops."""

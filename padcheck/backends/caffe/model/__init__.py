"""Reads Caffe's nets."""

"""The base class of a plug-in for a runtime that reads ONNX."""

from padcheck.backends.onnx.adapter import OnnxBackend

__all__ = ["OnnxBackend"]

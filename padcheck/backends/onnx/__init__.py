"""The ONNX format, which several runtimes read, and the onnx package's own backends."""

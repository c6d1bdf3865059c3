"""Reading ONNX models into cases."""

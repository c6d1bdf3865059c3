"""Reading .tflite files into cases."""

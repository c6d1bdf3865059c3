"""What a plug-in's methods return and raise."""

from padcheck.backends.call import Call, Form, Unsupported, arguments, python_float, require

__all__ = ["Call", "Form", "Unsupported", "arguments", "python_float", "require"]

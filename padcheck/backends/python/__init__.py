"""What the frameworks that run in a Python interpreter share."""

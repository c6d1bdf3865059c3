"""A case that is written as steps."""

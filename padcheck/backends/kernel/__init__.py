"""A user's own kernel."""

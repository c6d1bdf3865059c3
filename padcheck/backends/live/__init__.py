"""Live models: a user's Python object stays in a worker, which answers questions about it."""

"""pool_unpool."""

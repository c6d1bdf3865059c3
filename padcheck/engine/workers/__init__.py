"""One process for each framework, and the parent's side of the pipe to it."""

"""One folder for each family of ops, with all that padcheck knows about them."""

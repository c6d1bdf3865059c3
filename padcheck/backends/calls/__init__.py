"""Reading a framework's own calls into cases. Each framework's folder has its table of them."""

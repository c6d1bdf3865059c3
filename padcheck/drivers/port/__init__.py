"""Finding code that gives the reference's answer where a framework's own call doesn't."""

"""One folder for each framework. Nothing here imports a framework's runtime: workers do."""

"""Results as text, pages and XML. Nothing here runs a backend or the reference."""

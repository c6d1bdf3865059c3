"""Measures what each output cell really read, and says how that differs from the reference."""

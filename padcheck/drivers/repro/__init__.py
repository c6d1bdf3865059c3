"""A standalone script for a mismatch, and a trial run of it."""

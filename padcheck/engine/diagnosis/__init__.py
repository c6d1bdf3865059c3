"""Saying why: named variations of the reference, and measuring where none fits."""

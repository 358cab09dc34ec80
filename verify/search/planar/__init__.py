"""Tactics for complex numbers."""

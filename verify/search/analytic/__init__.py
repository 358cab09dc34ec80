"""Tactics that subdivide, expand, differentiate or integrate."""

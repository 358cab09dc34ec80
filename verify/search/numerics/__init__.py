"""Floats, samples and guessed closed forms, on which the rest of search leans."""

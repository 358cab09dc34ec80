"""Tactics that work on connectives, hypotheses, lemmas and hints."""

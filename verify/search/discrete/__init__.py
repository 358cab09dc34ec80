"""Tactics for integers, floors, sums, products, sequences and unknown functions."""

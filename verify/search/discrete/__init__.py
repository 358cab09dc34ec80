"""Tactics for integers, floors, sums, products, sequences and unknown functions.

They share one plan. Sums, products and calls are unfolded until the hypotheses say enough about
them, and then give way to plain variables (`opaque`), which samples and the other tactics can see.
Each fact about a sum or a sequence that this needs is proved by induction (`induction.up_to`).
"""

"""Notation as people write it, rewritten token by token into the base syntax.

Nothing here need be trusted: its output is what the grammar reads, and what results show.
"""

"""Guesses at proofs and counterexamples. Nothing here is trusted."""

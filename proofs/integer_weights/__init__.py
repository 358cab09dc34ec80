""" "Neural networks with superexpressive activations and integer weights", running."""

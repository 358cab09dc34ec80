"""Four inequalities from the two papers, each on its whole domain."""

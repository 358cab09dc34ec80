"""Tactics for factors, cases, polynomials, radicals and changes of variable."""

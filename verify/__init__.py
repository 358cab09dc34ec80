"""Check the inequalities in mathematical papers."""

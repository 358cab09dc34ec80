"""LaTeX as papers write it, translated into the base syntax or refused at the token."""

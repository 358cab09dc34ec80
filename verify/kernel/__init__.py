"""Goals, rules and certificates. Nothing else gives a verdict."""

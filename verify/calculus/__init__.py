"""What terms mean: their domains, enclosures, normal forms, derivatives and expansions."""

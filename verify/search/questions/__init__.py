"""What is asked beyond a verdict: ranges, best constants, repairs and worst cases."""

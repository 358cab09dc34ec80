"""Numbers: intervals, series and the function table. Knows nothing of terms."""

"""Many claims at once: dependencies, expectations, workers and the cache."""

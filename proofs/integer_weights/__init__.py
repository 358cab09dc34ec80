"""The paper "Neural networks with superexpressive activations and integer weights", running.

| module | offers |
| --- | --- |
| `kronecker` | `Kronecker`: Corollary 1, with the integer q found and certified |
| `approximation` | `approximate`: the network of Theorem 2, with its certified error |
| `network` | `Network`: layers, evaluation, saving and loading |
| `regression` | `fit`: the paper's estimator |
| `plot` | `plot`: a network against its function |
"""

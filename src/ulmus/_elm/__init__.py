"""The machine: nodes, the pass over the rows, and the solvers."""

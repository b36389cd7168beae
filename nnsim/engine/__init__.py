"""The maths, written once and compiled by numba.

Read `activations`, `losses`, `propagation`, `optimizers` and `descent`, in that order. Other layers use
only `names` and `machine`, and neither imports numba until something has to be computed.
`compiler`, `cache`, `elementary`, `products` and `tiles` are there for speed, and can be skipped.
"""

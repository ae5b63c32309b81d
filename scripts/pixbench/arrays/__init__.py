"""The library on the arrays of PyTorch, CuPy and JAX."""

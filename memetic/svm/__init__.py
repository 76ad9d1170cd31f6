"""Kernel tiles, the solver, the model, its refit and LIBSVM model files."""

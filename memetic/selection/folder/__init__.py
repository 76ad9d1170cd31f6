"""A selection on disk: LIBSVM's files, and selection.json for all else."""

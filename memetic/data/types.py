"""Array types shared by all folders."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]

# Rows by columns: a NumPy array, or a `scipy.sparse.csr_array` with sorted, distinct indices in each row.
Matrix: TypeAlias = Any

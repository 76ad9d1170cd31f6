"""What an input may not exceed. Each limit lies above what users bring, and below what would exhaust a machine."""

MAX_CLASSES = 1_000
MAX_LINE_LENGTH = 64_000_000  # characters, in a LIBSVM file
MAX_TABLE_LINE_LENGTH = 5_000_000
MAX_INDEX = 10**18 - 1  # of a LIBSVM feature: the most digits that always fit 64 bits
MAX_COLUMNS = 100_000  # of a table, before encoding
MAX_CATEGORIES = 10_000  # in one column of a table
MAX_SPARSE_ARFF_CELLS = 100_000_000  # rows times attributes: they are read as a dense table
MAX_DENSE_WIDTH = 100_000_000  # features, for which an export may hold a number each

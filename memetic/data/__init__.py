"""Reading tables and LIBSVM files, labels and scaling."""

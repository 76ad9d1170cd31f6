"""What is kept on disk: the folder of a result, and the journal of work that can resume."""

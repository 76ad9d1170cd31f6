"""The steps from rows to a model. None of them scores on unseen rows, and none knows its caller."""

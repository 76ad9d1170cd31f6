"""select_subset, the estimators, the result and its folder."""

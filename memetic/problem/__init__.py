"""What a search is given: the problem, the full SVM that it is measured against, and the judge."""

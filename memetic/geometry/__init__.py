"""What the rows' geometry says before any search: candidates, feature weights, label noise."""

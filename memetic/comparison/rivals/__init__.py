"""What a user might do instead of selecting. A rival is given the training rows, scaled, and never the test rows."""

"""What a user might do instead of selecting. A rival sees only a `Training`, never the test rows."""

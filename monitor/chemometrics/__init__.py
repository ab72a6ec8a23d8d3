"""Arrays to arrays, with no I/O."""

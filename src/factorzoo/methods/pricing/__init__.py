"""Factor models against each other, and against test assets."""

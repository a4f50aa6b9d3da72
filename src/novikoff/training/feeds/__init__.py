"""Where the rows of a run come from: memory, a stream or a cluster."""

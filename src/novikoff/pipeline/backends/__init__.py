"""Where the rows are kept while they are learned from: in memory, on disk or on a cluster."""

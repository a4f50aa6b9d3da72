"""The ways in which rows are stored: dense, sparse, or as a Gram matrix."""

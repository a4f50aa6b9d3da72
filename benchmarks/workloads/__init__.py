"""Each module yields its races from `races()`, building the data as it goes."""

"""From a file to a model, and from a model to decisions."""

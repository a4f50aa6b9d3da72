"""From a file to a model, and the model file."""

"""The scikit-learn classes: they validate, call `learning` and store."""

"""The scikit-learn classes: they check their input, and call a `Learner`."""

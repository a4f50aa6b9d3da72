"""The weights that a run keeps beside its last ones: their average, a pocket, or votes."""

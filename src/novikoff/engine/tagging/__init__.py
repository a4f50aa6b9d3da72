"""The compiled parts of the tagger."""

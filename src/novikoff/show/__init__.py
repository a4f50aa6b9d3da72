"""A run as a trace: its tables and pictures."""

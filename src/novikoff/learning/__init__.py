"""The three forms as plain Python drivers of the compiled loop."""

"""A run as one HTML file to step through. Python computes; the page only displays."""

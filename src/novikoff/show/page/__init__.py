"""A run as one HTML file to step through. Python computes; the page only displays."""

from novikoff.show import pictures  # noqa: F401  (it explains a missing Matplotlib)

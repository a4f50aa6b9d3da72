"""Files and tables in, rows of numbers out."""

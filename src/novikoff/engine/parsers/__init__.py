"""Compiled loops that read text: decimals, delimited tables and LIBSVM rows."""

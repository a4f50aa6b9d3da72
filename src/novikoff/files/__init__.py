"""From a file or a frame to a table. Readers split and type cells; they never guess at meaning."""

"""One module per command. Each defines `command`, and imports heavy things inside it."""

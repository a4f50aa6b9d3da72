"""What the package knows about the process in which it runs."""

is_ours = False  # set by the command line, where no other code can be affected by a shortcut

"""How each command lays out its result. Commands import these only when they run."""

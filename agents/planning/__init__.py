"""Teams that work from a stored plan."""

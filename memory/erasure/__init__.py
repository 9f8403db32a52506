"""Finding all that has to go when something is forgotten."""

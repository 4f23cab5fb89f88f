"""A course folder: its paths, its settings, its cells and what it has released."""

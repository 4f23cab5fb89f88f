"""The one store, its migrations, and the one function that says whether a mark is final."""

"""Runs Python that is not trusted. It knows nothing of notebooks or marks."""

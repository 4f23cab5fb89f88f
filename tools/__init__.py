"""What only the project's developers run."""

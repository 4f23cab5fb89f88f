"""`course demo`, and the banks of answers from which it generates a class."""

"""From the files that were handed in to one notebook. Nothing here runs a student's code."""

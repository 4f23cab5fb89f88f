"""What each command does, step by step, and what it tells the instructor."""

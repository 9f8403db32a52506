"""What was said, and searching it."""

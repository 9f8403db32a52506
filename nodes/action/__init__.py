"""The gate between a tool call and its effect."""

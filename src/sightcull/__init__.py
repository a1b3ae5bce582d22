"""A real-time scene engine in which a frame costs what can be seen, not what exists."""

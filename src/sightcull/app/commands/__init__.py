"""The commands that take a SOURCE."""

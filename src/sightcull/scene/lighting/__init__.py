"""Which lights a frame gets, and their shadows."""
